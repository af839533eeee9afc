package preflight

import (
	"fmt"
	"strings"
	"testing"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
)

func TestThePolicyMustNameTheScaledObject(t *testing.T) {
	queue := &flaggerv1.AutoscalerReference{Kind: ScaledObject, Name: "queue"}
	for _, c := range []struct {
		ref  *flaggerv1.AutoscalerReference
		live []string
		want string
	}{
		{queue, []string{"queue"}, "[]"},
		{queue, nil, "shop/queue does not exist"},
		{nil, []string{"queue"}, "shop/queue would scale only the canary"},
		{queue, []string{"queue", "cron"}, "shop/cron would scale only the canary"},
	} {
		canary := &flaggerv1.CanarySpec{AutoscalerRef: c.ref, Service: flaggerv1.CanaryService{Name: "web", Port: 80}}
		if got := fmt.Sprint(Check(&Namespace{Target: deployment(t, "web", "{app: web}"), Canary: canary, ScaledObjects: c.live})); !strings.Contains(got, c.want) {
			t.Errorf("with %v and %v: got %s, want %q", c.ref, c.live, got, c.want)
		}
	}
}

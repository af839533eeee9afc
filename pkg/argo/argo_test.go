package argo

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"
)

func TestOnlyAStatusOfThePresentTemplateIsAVerdict(t *testing.T) {
	const (
		healthy = `observedGeneration: "7", phase: Healthy, currentPodHash: aaa, stableRS: aaa`
		running = `observedGeneration: "7", currentPodHash: bbb, stableRS: aaa, `
		aborted = running + `phase: Degraded, message: "RolloutAborted: Rollout aborted update"`
	)
	// The Rollout is at generation 7 and revision 3. A set of 0 is a missing ReplicaSet.
	for name, tc := range map[string]struct {
		status   string
		set      int
		workload int64
		want     string
	}{
		"healthy":                          {healthy, 3, 0, "succeeded"},
		"an edit that Argo has not seen":   {`observedGeneration: "6", phase: Healthy, currentPodHash: aaa, stableRS: aaa`, 3, 0, "stale"},
		"an edit of workloadRef's object":  {healthy + `, workloadObservedGeneration: "1"`, 3, 2, "stale"},
		"workloadRef's object seen":        {healthy + `, workloadObservedGeneration: "2"`, 3, 2, "succeeded"},
		"only scaled, after a success":     {healthy, 2, 0, "stale"},
		"only scaled, after an abort":      {aborted + ", abort: true", 2, 0, "stale"},
		"its ReplicaSet is not known":      {healthy, 0, 0, "stale"},
		"aborted":                          {aborted + ", abort: true", 3, 0, "failed"},
		"retried":                          {aborted, 3, 0, "running"},
		"past its deadline":                {running + `phase: Degraded, message: "ProgressDeadlineExceeded: ReplicaSet web-bbb has timed out"`, 3, 0, "failed"},
		"the template before timed out":    {running + `phase: Degraded, message: "ProgressDeadlineExceeded: ReplicaSet web-ccc has timed out"`, 3, 0, "running"},
		"invalid, so it has no ReplicaSet": {`observedGeneration: "7", phase: Degraded, message: "InvalidSpec: no such Service"`, 0, 2, "failed"},
	} {
		var r Rollout
		if err := yaml.Unmarshal(fmt.Appendf(nil, `{metadata: {generation: 7, annotations: {%s: "3"}}, status: {%s}}`, revisionAnnotation, tc.status), &r); err != nil {
			t.Fatal(err)
		}
		var set *appsv1.ReplicaSet
		if tc.set != 0 {
			set = &appsv1.ReplicaSet{Annotations: map[string]string{revisionAnnotation: fmt.Sprint(tc.set)}}
		}
		got := "running"
		switch {
		case !r.Current(tc.workload, set):
			got = "stale"
		case r.Succeeded():
			got = "succeeded"
		case r.Failed():
			got = "failed"
		}
		if got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

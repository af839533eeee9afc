package v1alpha1_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

func TestApplicationList_UndecodableItem(t *testing.T) {
	var list v1alpha1.ApplicationList
	err := json.Unmarshal([]byte(`{"items":[
		{"spec":{"source":{"gitRepository":{"interval":"9999999h"}},"syncPolicies":[{}]},"metadata":{"name":"bad"},"status":{"release":3}},
		{"metadata":{"name":"good"},"spec":{"historyLimit":2}}]}`), &list)
	if err != nil {
		t.Fatal(err)
	}
	if bad := list.Items[0]; !strings.Contains(bad.DecodeError, "9999999h") || bad.Name != "bad" || bad.Status.Release != 3 || len(bad.Policies()) > 0 {
		t.Errorf("the undecodable item is %+v", bad)
	}
	if good := list.Items[1]; good.DecodeError != "" || good.Spec.HistoryLimit != 2 {
		t.Errorf("the valid item is %+v", good)
	}
}

func TestWorkloadRollout_UnknownFields(t *testing.T) {
	if rollout := stored(t, "workloadrollout", &v1alpha1.WorkloadRollout{}); rollout.UnknownFields != nil || rollout.DecodeError != "" {
		t.Errorf("the stored WorkloadRollout has the unknown fields %v and the error %q", rollout.UnknownFields, rollout.DecodeError)
	}
	var rollout v1alpha1.WorkloadRollout
	err := json.Unmarshal([]byte(`{"spec":{"canary":{"analysis":{"newField":1}},"method":"x","suspend":true},"status":{"newField":1}}`), &rollout)
	if expected := []string{"spec.canary.analysis.newField", "spec.method"}; err != nil || !slices.Equal(rollout.UnknownFields, expected) || !rollout.Spec.Suspend {
		t.Errorf("the unknown fields are %v, expected %v; the error is %v", rollout.UnknownFields, expected, err)
	}
}

package fleet

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/hub/install"
	"github.com/pennant-cd/pennant/pkg/members"
)

// reportMember brings a member up to date. After a restart it stays as it was until the cluster has had its say.
func reportMember(member *v1alpha1.Member, state members.State, report install.Report, reported bool) {
	returned := !member.Reachable
	member.Reachability = state.Report(member.Reachability)
	if reported {
		member.Install = report.Status
	}
	unknown := !member.Ready && member.Message == ""
	switch connected := state.Reason == v1alpha1.ReasonConnected; {
	case connected && reported:
		member.Ready, member.Message = report.Problem == "", report.Problem
	case connected && (unknown || returned):
		member.Ready, member.Message = false, v1alpha1.MemberCheckPendingMessage
	case !connected && (unknown || state.Reason != v1alpha1.ReasonConnecting):
		member.Ready, member.Message = false, state.Message
	}
}

// reportRoster writes a whole list of members.
func reportRoster(fleet *v1alpha1.Fleet, r roster) {
	fleet.Status.Clusters, fleet.Status.Leaving = r.members, r.leaving
	setResolved(fleet, metav1.ConditionTrue, v1alpha1.ReasonMembersResolved, "status.clusters lists every member")

	var problems []string
	for _, member := range r.members {
		if !member.Ready {
			problems = append(problems, member.Name+": "+member.Message)
		}
	}
	summary := fmt.Sprintf("%d of %d clusters are ready", len(r.members)-len(problems), len(r.members))
	for _, member := range r.leaving {
		problems = append(problems, member.Name+" is leaving: "+member.Message)
	}
	problems = append(problems, r.absent...)
	if len(r.members)+len(r.absent) == 0 {
		problems = append(problems, "list some in spec.clusters, or label some for spec.clusterSelector")
	}
	for _, name := range fleet.Spec.Hold.Clusters {
		if !slices.ContainsFunc(r.members, func(m v1alpha1.Member) bool { return m.Name == name }) {
			problems = append(problems, fmt.Sprintf("spec.hold.clusters names %q, which is no member, so it holds nothing", name))
		}
	}
	if !fleet.DeletionTimestamp.IsZero() {
		summary = fmt.Sprintf("uninstalling; to leave the clusters as they are, annotate the Fleet %s=true", v1alpha1.AbandonAnnotation)
	} else if len(problems) == 0 {
		cluster.SetOutcome(&fleet.Status.Conditions, fleet.Generation, cluster.Ready, v1alpha1.ReasonMembersReady, summary)
		return
	}
	const shown = 3
	if more := len(problems) - shown; more > 0 {
		problems = append(problems[:shown], fmt.Sprintf("and %d more in status.clusters", more))
	}
	cluster.SetOutcome(&fleet.Status.Conditions, fleet.Generation, cluster.Waiting, v1alpha1.ReasonMembersNotReady,
		strings.Join(append([]string{summary}, problems...), "; "))
}

// reportUnresolved keeps the last list, and marks it as not current.
func reportUnresolved(fleet *v1alpha1.Fleet, outcome cluster.Outcome, reason string, cause error) {
	setResolved(fleet, metav1.ConditionFalse, reason, cause.Error())
	cluster.SetOutcome(&fleet.Status.Conditions, fleet.Generation, outcome, reason, cause.Error())
}

func setResolved(fleet *v1alpha1.Fleet, status metav1.ConditionStatus, reason, message string) {
	fleet.Status.ObservedGeneration = fleet.Generation
	if status == metav1.ConditionTrue {
		fleet.Status.AcceptedGeneration = fleet.Generation
	}
	meta.SetStatusCondition(&fleet.Status.Conditions, metav1.Condition{
		Type: v1alpha1.MembersResolvedCondition, Status: status, ObservedGeneration: fleet.Generation, Reason: reason, Message: message,
	})
}

package steer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// command appends to the latest Release. It touches no other kind, so that an approver needs access to no other.
func (w writer) command(ctx context.Context, request Request) (Answer, error) {
	var releases v1alpha1.ReleaseList
	if err := w.client.List(ctx, &releases, client.InNamespace(w.app.Namespace), client.MatchingLabels{v1alpha1.ApplicationLabel: w.app.Name}); err != nil {
		return Answer{}, err
	}
	if len(releases.Items) == 0 {
		return Answer{}, Invalid(fmt.Sprintf("namespace %s has no Release of %q; check the name, the namespace and the cluster", w.app.Namespace, w.app.Name))
	}
	latest := slices.MaxFunc(releases.Items, func(a, b v1alpha1.Release) int { return cmp.Compare(a.Spec.Number, b.Spec.Number) })
	command, err := commandFor(&latest, request)
	if err != nil {
		return Answer{}, err
	}
	command.User = w.user
	patch, err := json.Marshal([]map[string]any{{"op": "add", "path": "/spec/commands/-", "value": command}})
	if err != nil {
		return Answer{}, err
	}
	if err := w.client.Patch(ctx, &latest, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return Answer{}, err
	}

	var entry v1alpha1.JournalEntry
	answered := await(ctx, w, &latest, &v1alpha1.ReleaseList{}, func(r *v1alpha1.Release) bool {
		i := slices.IndexFunc(r.Status.Journal, func(e v1alpha1.JournalEntry) bool { return e.Command == latest.Spec.CountCommands() })
		if i >= 0 {
			entry = r.Status.Journal[i]
		}
		return i >= 0
	})
	switch number := latest.Spec.Number; {
	case !answered:
		return Answer{fmt.Sprintf("release %d: %s is recorded, but the controller has not answered yet", number, command.Action), number, true}, nil
	case entry.Refused:
		return Answer{}, Refusal(fmt.Sprintf("release %d: %s", number, entry.Message))
	default:
		return Answer{Message: fmt.Sprintf("release %d: %s", number, entry.Message), Release: number}, nil
	}
}

// commandFor fills in what the request leaves to the state of the release. The controller judges the rest.
func commandFor(latest *v1alpha1.Release, request Request) (v1alpha1.Command, error) {
	command := v1alpha1.Command{Action: request.Action, Wave: request.Wave, To: request.To, Reason: request.Reason}
	if request.Release != 0 && request.Release != latest.Spec.Number {
		return command, Refusal(fmt.Sprintf("the latest release is %d, not %d, and only the latest takes commands; look at it first", latest.Spec.Number, request.Release))
	}
	if request.Action != v1alpha1.ActionApprove && request.Action != v1alpha1.ActionApprovePromotion {
		return command, nil
	}
	var names []string
	for _, wave := range latest.Status.Waves {
		names = append(names, wave.Name)
		waits := wave.Phase == v1alpha1.WaveAwaitingApproval || wave.Phase == v1alpha1.WaveAwaitingPromotion
		if wave.Name != request.Wave && (request.Wave != "" || !waits) {
			continue
		}
		// A request that names its wave means the same however often, and however late, it arrives.
		if request.Wave == "" && wave.Phase == v1alpha1.WaveAwaitingPromotion {
			command.Action = v1alpha1.ActionApprovePromotion
		}
		command.Wave = wave.Name
		return command, nil
	}
	if request.Wave == "" {
		return command, Refusal(fmt.Sprintf("no wave of release %d waits for approval; name a wave to approve it ahead of time", latest.Spec.Number))
	}
	if len(names) == 0 {
		return command, nil // the controller has not planned the waves yet
	}
	return command, Invalid(fmt.Sprintf("release %d has no wave %q; it has %s", latest.Spec.Number, request.Wave, strings.Join(names, ", ")))
}

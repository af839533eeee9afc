package v1alpha1

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"
)

// One item that fails to decode fails its whole list, and so stops every cache of that kind. The kinds whose spec users
// write therefore record the error in their DecodeError field. Such an object has its metadata and status, but its spec
// is incomplete: a reader must neither act on that spec nor write it back.

// UnmarshalJSON records a decoding error in DecodeError.
func (a *Application) UnmarshalJSON(data []byte) error {
	type fields Application
	if a.DecodeError = decodeObject(data, (*fields)(a), &a.TypeMeta, &a.ObjectMeta, &a.Status); a.DecodeError != "" {
		a.Spec = ApplicationSpec{} // a partly decoded sync policy may have neither a kustomization nor helm
	}
	return nil
}

// UnmarshalJSON records a decoding error in DecodeError.
func (f *Fleet) UnmarshalJSON(data []byte) error {
	type fields Fleet
	f.DecodeError = decodeObject(data, (*fields)(f), &f.TypeMeta, &f.ObjectMeta, &f.Status)
	return nil
}

// UnmarshalJSON records a decoding error in DecodeError.
func (r *Release) UnmarshalJSON(data []byte) error {
	type fields Release
	r.DecodeError = decodeObject(data, (*fields)(r), &r.TypeMeta, &r.ObjectMeta, &r.Status)
	return nil
}

// UnmarshalJSON records a decoding error in DecodeError, and the spec fields that this version lacks in UnknownFields.
func (w *WorkloadRollout) UnmarshalJSON(data []byte) error {
	type fields WorkloadRollout
	w.DecodeError, w.UnknownFields = "", nil
	unknown, err := kjson.UnmarshalStrict(data, (*fields)(w), kjson.DisallowUnknownFields)
	if err != nil {
		w.DecodeError = decodeObject(data, (*fields)(w), &w.TypeMeta, &w.ObjectMeta, &w.Status)
	}
	for _, problem := range unknown {
		if field, ok := errors.AsType[kjson.FieldError](problem); ok && strings.HasPrefix(field.FieldPath(), "spec.") {
			w.UnknownFields = append(w.UnknownFields, field.FieldPath())
		}
	}
	return nil
}

// decodeObject decodes data into object. If that fails, it decodes the object's other parts separately and returns the error's text.
func decodeObject(data []byte, object any, kind *metav1.TypeMeta, metadata *metav1.ObjectMeta, status any) string {
	err := kjson.UnmarshalCaseSensitivePreserveInts(data, object)
	if err == nil {
		return ""
	}
	// The API server validates these parts or the controller writes them, so the first error is the one to report.
	_ = json.Unmarshal(data, &struct {
		*metav1.TypeMeta
		Metadata *metav1.ObjectMeta `json:"metadata"`
		Status   any                `json:"status"`
	}{kind, metadata, status})
	return fmt.Sprintf("%.500s", err)
}

package wait

import (
	"context"
	"errors"
	"testing"
)

func TestALookThatWasCutShortCountsForNothing(t *testing.T) {
	whole := Finding{Unmet: `it shows "Saved"`}
	for name, partial := range map[string]Finding{"a detail is missing": {Unmet: "it differs"}, "it seems met": {}} {
		ctx, cut := context.WithCancelCause(t.Context())
		looks := 0
		last, err := untilMet(ctx, func() (Finding, error) {
			if looks++; looks == 1 {
				return whole, nil
			}
			cut(context.DeadlineExceeded)
			return partial, nil
		})
		if last != whole || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %+v, %v", name, last, err)
		}
	}
}

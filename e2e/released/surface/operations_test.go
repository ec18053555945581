package surface

import (
	"reflect"
	"strings"
	"testing"

	"tabwire/broker/api"
	"tabwire/e2e/released"
)

func TestReleasedOperations(t *testing.T) {
	features := released.Features{}
	for _, op := range api.Operations() {
		subject := "operation " + op.Name
		features[subject] = ""
		if !op.Solo && !op.Admin {
			features[subject+" as a step"] = ""
		}
		for _, param := range op.Params() {
			addParam(features, subject, param)
		}
		addNestedParams(features, subject, op.ParamsType)
		features.AddShape(subject+" result", op.ResultType)
	}
	features.Hold(t, "operations.txt")
}

func addParam(features released.Features, operation string, param api.Param) {
	subject := operation + " param " + param.Name
	features[subject] = string(param.Type)
	if param.Default != "" {
		features[subject+" default"] = param.Default
	}
	if param.Required {
		features.Require(operation, param.Name)
	}
	if param.Min != "" {
		features.Limit(subject, released.Minimum, param.Min)
	}
	if param.Max != "" {
		features.Limit(subject, released.Maximum, param.Max)
	}
	addChoices(features, subject, param.Enum)
}

func addChoices(features released.Features, subject string, choices []string) {
	for _, choice := range choices {
		features[subject+" value "+choice] = ""
		features.Require(subject, "a listed value")
	}
}

// addNestedParams notes what lies inside lists and objects, of which the catalogue says nothing.
func addNestedParams(features released.Features, operation string, params reflect.Type) {
	shape := released.Features{}
	shape.AddShape("", params)
	for path, fact := range shape {
		if name := strings.TrimPrefix(path, "."); strings.Contains(name, ".") {
			features[operation+" param "+name] = fact
		}
	}
}

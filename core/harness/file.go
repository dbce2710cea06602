package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/tailscale/hujson"

	"specdeck/core/stage"
)

// Autonomy is how far a run goes without a person.
type Autonomy string

// The levels of autonomy.
const (
	Assisted       Autonomy = "assisted"
	SemiAutonomous Autonomy = "semi-autonomous"
	Autonomous     Autonomy = "autonomous"
)

// file has exactly the keys of OpenSpec Workbench, which rejects any other. A nil field is unset.
type file struct {
	StepAgents       map[stage.Name]Entry `json:"stepAgents"`
	AutonomyLevel    *Autonomy            `json:"autonomyLevel"`
	MaxStageAttempts *int                 `json:"maxStageAttempts"`
	SkipStages       *[]stage.Name        `json:"skipStages"`
	Timeout          *Timeout             `json:"timeout"`
	Budget           *Budget              `json:"budget"`
	Checkpoints      *struct {
		Confirm *bool `json:"requireConfirmationBetweenSteps"`
	} `json:"checkpoints"`

	ReviewGate *struct {
		Mode string `json:"mode"`
	} `json:"reviewGate"`
	GitStageAllowlist *Allowlist       `json:"gitStageAllowlist"`
	TaskAgents        map[string]Entry `json:"taskAgents"`
	Steps             []Step           `json:"steps"`
	Hints             *struct {
		Enabled *bool `json:"enabled"`
	} `json:"hints"`
	Supervisor         *supervisor `json:"supervisor"`
	AllowAgentMessages *bool       `json:"allowAgentMessages"`
	Branches           *struct {
		RebaseWhenBehind *bool `json:"rebaseWhenBehind"`
		FollowMain       *bool `json:"followMain"`
	} `json:"branches"`
	Archive *struct {
		WhenLanded *bool `json:"whenLanded"`
	} `json:"archive"`
}

// Timeout holds the time ceilings, in seconds. Waiting for a person is not counted.
type Timeout struct {
	MaxRunSeconds   *int `json:"maxRunSeconds"`
	MaxStageSeconds *int `json:"maxStageSeconds"`
}

// Budget holds the spending ceilings.
type Budget struct {
	MaxCostUSD      *float64           `json:"maxCostUsd"`
	MaxTokens       *float64           `json:"maxTokens"`
	MaxCost         map[string]float64 `json:"maxCost"`
	MaxStageCostUSD *float64           `json:"maxStageCostUsd"`
	MaxStageTokens  *float64           `json:"maxStageTokens"`
	MaxContextShare *float64           `json:"maxContextShare"`
}

type supervisor struct {
	Mode                string                  `json:"mode"`
	SilentAfterSeconds  *float64                `json:"silentAfterSeconds"`
	WaitingAfterSeconds *float64                `json:"waitingAfterSeconds"`
	Fallback            map[stage.Name][]string `json:"fallback"`
	AllowCostIncrease   *bool                   `json:"allowCostIncrease"`
	AllowProviderChange *bool                   `json:"allowProviderChange"`
}

// Entry chooses an agent and its options. In a file it may be the agent's id alone.
type Entry struct {
	Agent       string `json:"agent"`
	Model       string `json:"model"`
	Effort      string `json:"effort"`
	CustomAgent string `json:"customAgent"`
	Budget      *struct {
		MaxCostUSD   *float64 `json:"maxCostUsd"`
		MaxAICredits *float64 `json:"maxAiCredits"`
	} `json:"budget"`
	Dispatch string `json:"dispatch"` // an older spelling that Workbench still reads
}

// UnmarshalJSON accepts an id or an object.
func (e *Entry) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &e.Agent)
	}
	type fields Entry
	if err := decodeStrictly(string(data), (*fields)(e)); err != nil {
		return fmt.Errorf("in an agent entry, %s", explain(err, ""))
	}
	if e.Dispatch == editorAgent {
		e.Agent = e.Dispatch
	}
	return nil
}

func decodeStrictly(text string, target any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("something follows the closing brace: remove it")
	}
	return refuseTwinKeys(text)
}

// refuseTwinKeys is needed as the decoder would merge the two, and an edit would reach only one.
func refuseTwinKeys(text string) error {
	root, err := hujson.Parse([]byte(text))
	for value := range root.All() {
		if object, is := value.Value.(*hujson.Object); is {
			seen := map[string]bool{}
			for _, m := range object.Members {
				name := strings.ToLower(nameOf(m))
				if seen[name] {
					return fmt.Errorf("the key %q is there twice: keep one", nameOf(m))
				}
				seen[name] = true
			}
		}
	}
	return err
}

// explain words a decoding error in the terms of the file, with its line where text is known.
func explain(err error, text string) string {
	line := func(offset int64) string {
		if text == "" {
			return ""
		}
		return fmt.Sprintf("line %d: ", 1+strings.Count(text[:min(int(offset), len(text))], "\n"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return line(syntax.Offset) + syntax.Error() + ": this is JSON, with straight double quotes, no comments and no trailing commas"
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("%s%s must be %s, not %s", line(wrong.Offset), cmp.Or(wrong.Field, "the value"), kindName(wrong.Type.Kind()), wrong.Value)
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return line(int64(max(strings.Index(text, key), 0))) + "the key " + key + " is not known here: correct or remove it"
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "it ends before its closing brace: complete it, or delete the file"
	}
	return err.Error()
}

func kindName(kind reflect.Kind) string {
	switch kind {
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

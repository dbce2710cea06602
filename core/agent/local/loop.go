package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/agent"
	"specdeck/core/intent"
	"specdeck/core/model"
	"specdeck/core/phrase"
)

const (
	// mostSlips is how many turns in a row may come to nothing but errors.
	mostSlips = 10
	// mostCutOffs is lower, as each such turn is paid for at the greatest length.
	mostCutOffs = 3
)

// What the loop tells the model in place of a tool's result.
const (
	sayCutOff  = "Error: your reply was cut off at the limit on its length, so nothing in it was carried out. Send less at a time."
	sayGarbled = "Error: the server could not read your tool call. Send it again, with valid JSON for its arguments."
	sayEmpty   = "Error: your reply was empty. Call a tool, or give your final answer."
	sayDropped = "Only the first calls of your reply were carried out, and none that came after further words. Send those again."
	saySkipped = "This was not carried out, as an earlier call of the same reply was denied."
	sayIdle    = "You have called no tool, so nothing has been done. Call one now, or if there is truly nothing to do, repeat your answer.\n\n"
)

// loop is one conversation.
type loop struct {
	client *model.Client
	report *reporter
	bench  *bench
	tools  toolbox
	memory memory
	system string

	inText   bool // tools go by the text protocol
	native   bool // the model has made a native call
	mustAct  bool // an answer with no tool call before it is questioned once
	measured bool // the server has been asked for its context
	dropped  bool // the last reply had calls that were not read
	slips    int
	cutOffs  int
	lastSlip string
}

func newLoop(client *model.Client, report *reporter, in agent.Invocation, asks bool) *loop {
	l := &loop{client: client, report: report, inText: client.TextTools}
	l.memory = memory{context: client.ContextTokens, messages: []model.Message{{Role: model.User, Text: client.Secrets.Hide(in.Prompt)}}}
	l.bench = &bench{
		in: in, asks: asks, secrets: client.Secrets, commandLimit: client.CommandLimit, room: l.memory.roomForResult,
		written: map[string]string{}, seen: map[string]digest{},
	}
	l.tools, l.system = newToolbox(l.bench), l.bench.instructions()
	l.memory.overhead = len(l.system) + len(textProtocol(l.tools.offers()))
	l.mustAct = in.Reach == agent.Everything || slices.Contains(in.Workspace.Verbs(), intent.New)
	return l
}

func (l *loop) run(ctx context.Context) (string, error) {
	for range l.client.MaxIterations {
		reply, err := l.next(ctx)
		if err != nil {
			return "", err
		}
		objection := l.objection(reply)
		done := objection == "" && len(reply.Calls) == 0
		if l.report.count(reply.Tokens, done); done {
			return l.client.Secrets.Hide(reply.Text), nil
		}
		if l.cutOffs++; !reply.CutOff {
			l.cutOffs = 0
		} else if l.cutOffs == mostCutOffs {
			return "", fmt.Errorf("%d replies of %s in a row were cut off at the limit on their length: split the task, or choose another model", mostCutOffs, l.report.model)
		}
		err = l.answer(ctx, reply, objection)
		if errors.Is(err, agent.ErrSettled) {
			l.report.total(true)
			return "", nil
		}
		if err != nil {
			return "", err
		}
	}
	return "", fmt.Errorf("%s reached the iteration limit without finishing (%s is %d). The work so far is kept: start again to go on, or raise that",
		l.report.model, model.IterationsVariable, l.client.MaxIterations)
}

// next gets the model's turn, and adapts to a server that cannot take the request as it is.
func (l *loop) next(ctx context.Context) (model.Reply, error) {
	for {
		if dropped := l.memory.trim(); dropped > 0 {
			l.report.send(agent.Traced, fmt.Sprintf("Trimmed %s of earlier tool output, to fit a context of %d tokens.", phrase.Bytes(int64(dropped)), l.memory.context))
		}
		reply, err := l.client.Next(ctx, l.request())
		l.report.endReply()
		if err == nil {
			err = l.vet(ctx, reply)
		}
		if err == nil {
			return l.understand(reply), nil
		}
		if refusal, refused := errors.AsType[*model.RefusalError](err); refused && refusal.Garbled() {
			return model.Reply{Message: model.Message{Role: model.Assistant}, Tokens: reply.Tokens, Garbled: true}, nil
		}
		l.report.waste(reply)
		if err := l.adapt(err); err != nil {
			return reply, err
		}
	}
}

func (l *loop) request() model.Request {
	request := model.Request{Model: l.report.model, System: l.system, Messages: l.memory.messages, Tools: l.tools.offers()}
	if l.inText {
		return inText(request)
	}
	return request
}

// vet turns down a reply that was declined, or that was made without the start of the prompt.
func (l *loop) vet(ctx context.Context, reply model.Reply) error {
	if reply.Refused {
		return fmt.Errorf("%s declined to answer: read what it said in the log, then reword the change or choose another model", l.report.model)
	}
	if l.measured {
		return nil
	}
	l.measured = true
	loaded := l.client.LoadedContext(ctx, l.report.model)
	if loaded == 0 {
		return nil
	}
	if l.memory.context = min(l.memory.context, loaded); l.memory.leastTokens() > loaded {
		return fmt.Errorf("the prompt needs at least %d tokens, and Ollama has loaded %s with a context of %d, so it drops the rest unseen: "+
			"restart Ollama with OLLAMA_CONTEXT_LENGTH=32768 or more", l.memory.leastTokens(), l.report.model, loaded)
	}
	return nil
}

// adapt returns nil if the request has been changed so that it is worth sending again.
func (l *loop) adapt(err error) error {
	refusal, refused := errors.AsType[*model.RefusalError](err)
	switch {
	case !refused:
	case refusal.Limited():
		return &agent.LimitError{Words: refusal.Words, Resets: refusal.Resets}
	case refusal.NoTools() && !l.inText:
		l.useText("The server has no native tool calls for this model")
		return nil
	case refusal.TooLong() && l.memory.shrink(refusal.Context):
		l.report.send(agent.Traced, "The request did not fit the model's context, so earlier tool output was trimmed.")
		return nil
	case refusal.TooLong():
		return fmt.Errorf("the prompt does not fit the context of %s, with no tool output left to trim, as %w: "+
			"start the server with a larger context, choose another model, or split the change", l.report.model, refusal)
	}
	return err
}

func (l *loop) useText(because string) {
	if !l.inText {
		l.inText = true
		l.report.send(agent.Traced, because+", so the text protocol is used.")
	}
}

// understand finds the calls in a reply's text, and gives each call an id.
func (l *loop) understand(reply model.Reply) model.Reply {
	reply.Text, l.dropped = withoutThought(reply.Text), false
	l.native = l.native || len(reply.Calls) > 0
	if len(reply.Calls) == 0 && slices.Contains([]model.Provider{model.Ollama, model.Custom}, l.client.Provider) {
		reply.Text, reply.Calls = readTaggedCalls(reply.Text, l.tools.names())
	}
	// A model that has made a native call is only quoting one.
	if len(reply.Calls) == 0 && (l.inText || !l.native) {
		if reply.Text, reply.Calls, l.dropped = readCalls(reply.Text, l.tools.names()); len(reply.Calls) > 0 {
			l.useText("The model writes its tool calls as text")
		}
	}
	for i := range reply.Calls {
		reply.Calls[i].ID = cmp.Or(reply.Calls[i].ID, model.NewCallID())
		reply.Calls[i].Name = cmp.Or(reply.Calls[i].Name, unnamed)
	}
	return reply
}

// objection says why a reply is neither carried out nor taken as the final answer.
func (l *loop) objection(reply model.Reply) string {
	switch {
	case reply.Garbled:
		return sayGarbled
	case reply.CutOff:
		return sayCutOff
	case len(reply.Calls) > 0:
		l.mustAct = false
	case strings.TrimSpace(reply.Text) == "":
		return sayEmpty
	case l.mustAct && !strings.Contains(reply.Text, "for the operator:"):
		// A server may have dropped the tools without a word.
		l.mustAct = false
		return sayIdle + textProtocol(l.tools.offers())
	}
	return ""
}

// answer carries out a reply's calls, and adds both to the conversation.
func (l *loop) answer(ctx context.Context, reply model.Reply, objection string) error {
	answer, progress := model.Message{Role: model.User}, false
	if objection != "" {
		l.slip(objection)
		answer.Text, reply.Calls = objection, nil
		reply.Text = cmp.Or(strings.TrimSpace(abridge(reply.Text, l.memory.roomForResult()/4)), "(nothing)")
		reply.ForgetThinking()
	} else if l.dropped {
		answer.Text = sayDropped
		l.report.send(agent.Complaint, sayDropped)
	}
	denied := false
	for _, call := range reply.Calls {
		if ctx.Err() != nil {
			break
		}
		result := model.Result{CallID: call.ID, Text: saySkipped} // it may rest on the one that was denied
		if !denied {
			var err error
			if result, denied, err = l.carryOut(ctx, call); err != nil {
				return err
			}
		}
		progress = progress || !result.Failed
		answer.Results = append(answer.Results, result)
	}
	l.memory.messages = append(l.memory.messages, reply.Message, answer)
	if l.slips++; progress {
		l.slips = 0
	}
	if l.slips >= mostSlips && ctx.Err() == nil {
		return fmt.Errorf("%s got nothing but errors for %d turns in a row: choose a larger model, or try AI_TOOLS=text. The last: %s", l.report.model, mostSlips, l.lastSlip)
	}
	return context.Cause(ctx)
}

// carryOut returns an error only where the conversation is over.
func (l *loop) carryOut(ctx context.Context, call model.Call) (result model.Result, denied bool, _ error) {
	l.bench.note = ""
	text, err := l.tools.use(ctx, call, func(what string) { l.report.send(agent.UsedTool, what) })
	result = model.Result{CallID: call.ID}
	switch denial, denied := errors.AsType[*denialError](err); {
	case errors.Is(err, agent.ErrSettled):
		return result, false, err
	case denied:
		result.Kept = l.client.Secrets.Hide(denial.Error())
		result.Text = result.Kept
		return result, true, nil
	case err != nil && ctx.Err() == nil:
		text = "Error: " + err.Error()
		l.slip(text)
	}
	if l.bench.note != "" {
		result.Kept = "\nThe person allowed this, and said: " + l.client.Secrets.Hide(l.bench.note)
	}
	text = abridge(strings.ToValidUTF8(l.client.Secrets.Hide(text), "\uFFFD"), l.memory.roomForResult()+noteRoom)
	result.Text, result.Failed = cmp.Or(text, "(nothing)")+result.Kept, err != nil
	return result, false, nil
}

func (l *loop) slip(what string) {
	const longest = 300
	first, _, _ := strings.Cut(l.client.Secrets.Hide(what), "\n")
	l.lastSlip = phrase.Line(first, longest)
	l.report.send(agent.Complaint, l.lastSlip)
}

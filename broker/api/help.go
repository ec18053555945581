package api

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Flag is the parameter's name on the command line, without its dashes.
func (p Param) Flag() string { return strings.ReplaceAll(p.Name, "_", "-") }

// FullHelp is the parameter's help with its choices and the scope that it needs.
func (p Param) FullHelp() string {
	help := p.Help
	if len(p.Enum) > 0 {
		help = strings.TrimSpace(help + " (" + strings.Join(p.Enum, ", ") + ")")
	}
	if p.Scope != "" {
		help += fmt.Sprintf(" (scope %s)", p.Scope)
	}
	return help
}

// ArgsUsage writes the operation's positional arguments, as in "TARGET [TEXT]".
func (o *Operation) ArgsUsage() string {
	var words []string
	for _, name := range o.Args {
		param, _ := o.Param(name)
		word := strings.ToUpper(name)
		if param.IsList() || param.Type == TypeObject {
			word += "..."
		}
		if !param.Required {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Signature writes the operation with its own parameters, as in "click(target, count?)".
func (o *Operation) Signature() string {
	var names []string
	for _, param := range o.Params() {
		switch {
		case param.Required:
			names = append(names, param.Name)
		case !param.Common && !param.Rare:
			names = append(names, param.Name+"?")
		}
	}
	return o.Name + "(" + strings.Join(names, ", ") + ")"
}

// Help explains the operation and every parameter, for a caller that sends JSON.
func (o *Operation) Help() string {
	lines := []string{o.Name + ": " + o.Summary, o.Details}
	for _, param := range o.Params() {
		traits := string(param.Type)
		if param.Required {
			traits += ", required"
		}
		if param.Default != "" {
			traits += ", default " + param.Default
		}
		lines = append(lines, fmt.Sprintf("- %s (%s) %s", param.Name, traits, param.FullHelp()))
	}
	return Lines(append(lines, "example: "+o.Example)...)
}

// ExampleCommand writes the operation's example as a command for a POSIX shell.
func (o *Operation) ExampleCommand() string {
	var example map[string]json.RawMessage
	_ = json.Unmarshal([]byte(o.Example), &example) // A test decodes every example.
	words := []string{"tabwire", o.Command()}
	for _, name := range o.Args {
		if example[name] == nil {
			break
		}
		param, _ := o.Param(name)
		words = append(words, shellWords(param, example[name])...)
		delete(example, name)
	}
	for _, param := range o.Params() {
		if example[param.Name] == nil {
			continue
		}
		for _, word := range shellWords(param, example[param.Name]) {
			switch {
			case param.Kind == KindSecret:
				words = append(words, "<", param.Name+".txt")
			case param.Type != TypeBoolean:
				words = append(words, "--"+param.Flag(), word)
			case word == "true":
				words = append(words, "--"+param.Flag())
			default:
				words = append(words, "--"+param.Flag()+"=false")
			}
		}
	}
	return strings.Join(words, " ")
}

func shellWords(param Param, value json.RawMessage) []string {
	items := []json.RawMessage{value}
	if param.IsList() {
		items = nil
		_ = json.Unmarshal(coerce(param.Type, value), &items)
	}
	var words []string
	for _, item := range items {
		text := string(item)
		_ = json.Unmarshal(item, &text) // What is not a string stays as JSON.
		words = append(words, ShellQuote(text))
	}
	return words
}

// ShellQuote makes text one word for a POSIX shell.
func ShellQuote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@"
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !strings.ContainsRune(plain, r) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

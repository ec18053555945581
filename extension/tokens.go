package extension

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	// A word is a keyword, a name or a number.
	word tokenKind = iota + 1
	// A literal is a string, a regular expression, or a template's text with its delimiters.
	literal
	mark
)

// slashMeaning is what a slash after a token would be. JavaScript leaves that to its grammar.
type slashMeaning int

const (
	startsRegexp slashMeaning = iota
	divides
	unknowable
)

// token is a piece of JavaScript. Comments and white space yield none.
type token struct {
	kind tokenKind
	text string
	line int
	// gap stands for what lay before it: its line breaks, or else one space, or nothing.
	gap string
	// depth counts the brackets around it. A bracket is outside its own pair.
	depth      int
	isProperty bool
	slashAfter slashMeaning
}

func (t token) is(text string) bool { return t.text == text && !t.isProperty }

// sourceError is a place in a file of page/ that cannot be linked.
type sourceError struct {
	file    string
	line    int
	problem string
}

func (e *sourceError) Error() string { return fmt.Sprintf("page/%s:%d: %s", e.file, e.line, e.problem) }

func refuse(file string, line int, format string, args ...any) error {
	return &sourceError{file, line, fmt.Sprintf(format, args...)}
}

type bracket struct {
	closer byte
	line   int
	// inTemplate marks a substitution, and isCondition the parentheses that a statement follows.
	inTemplate, isCondition bool
}

type scanner struct {
	file, rest string
	line       int
	open       []bracket
	tokens     []token
}

// tokenize refuses the few places where only a full parser could tell code from a literal.
func tokenize(file, source string) ([]token, error) {
	s := &scanner{file: file, rest: strings.ReplaceAll(source, "\r\n", "\n"), line: 1}
	if at := strings.IndexAny(s.rest, "\r\u2028\u2029"); at >= 0 {
		s.take(at)
		return nil, s.refuse("a line may end only with LF or CRLF")
	}
	for {
		gap, err := s.skipGap()
		if err != nil {
			return nil, err
		}
		if s.rest == "" {
			break
		}
		next := token{line: s.line, gap: gap, depth: len(s.open)}
		if err := s.scan(&next); err != nil {
			return nil, err
		}
		s.tokens = append(s.tokens, next)
	}
	if len(s.open) > 0 {
		return nil, refuse(file, s.open[len(s.open)-1].line, "a bracket is never closed")
	}
	return s.tokens, nil
}

func (s *scanner) refuse(problem string) error { return refuse(s.file, s.line, "%s", problem) }

func (s *scanner) take(length int) string {
	text := s.rest[:length]
	s.rest, s.line = s.rest[length:], s.line+strings.Count(text, "\n")
	return text
}

func (s *scanner) sees(prefix string) bool { return strings.HasPrefix(s.rest, prefix) }

// back returns the nth token from the end, or a zero one.
func (s *scanner) back(n int) token {
	if n > len(s.tokens) {
		return token{}
	}
	return s.tokens[len(s.tokens)-n]
}

func (s *scanner) skipGap() (string, error) {
	line, left := s.line, len(s.rest)
	for {
		switch {
		case s.sees(" ") || s.sees("\t") || s.sees("\n"):
			s.take(1)
		case s.sees("//"):
			comment, _, _ := strings.Cut(s.rest, "\n")
			s.take(len(comment))
		case s.sees("/*"):
			comment, _, closed := strings.Cut(s.rest[len("/*"):], "*/")
			if !closed {
				return "", s.refuse("a comment is never closed")
			}
			s.take(len("/*") + len(comment) + len("*/"))
		case s.line == line && len(s.rest) < left:
			return " ", nil
		default:
			return strings.Repeat("\n", s.line-line), nil
		}
	}
}

func (s *scanner) scan(t *token) error {
	first, _ := utf8.DecodeRuneInString(s.rest)
	switch {
	case s.sees("<!--") || s.sees("-->") || s.sees("#!"):
		return s.refuse("a script and a module would read this differently; put a space into it")
	case isWordRune(first):
		s.scanWord(t)
	case first == '\'' || first == '"':
		return s.scanString(t)
	case first == '`':
		return s.scanTemplate(t)
	case first == '/':
		return s.scanSlash(t)
	case strings.ContainsRune("([{", first):
		s.scanOpener(t)
	case strings.ContainsRune(")]}", first):
		return s.scanCloser(t)
	case s.sees("++") || s.sees("--"):
		t.kind, t.text, t.slashAfter = mark, s.take(len("++")), unknowable
	case s.sees("..."):
		t.kind, t.text = mark, s.take(len("..."))
	case strings.ContainsRune("!%&*+,-.:;<=>?^|~", first):
		t.kind, t.text = mark, s.take(1)
	default:
		return s.refuse(fmt.Sprintf("%q is not understood outside a string", first))
	}
	return nil
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || r == '#' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func (s *scanner) scanWord(t *token) {
	isNumber := s.rest[0] >= '0' && s.rest[0] <= '9'
	// A number keeps its point, so that what follows "1." is not taken for a property.
	after := strings.TrimLeftFunc(s.rest, func(r rune) bool { return isWordRune(r) || (isNumber && r == '.') })
	t.kind, t.text, t.slashAfter = word, s.take(len(s.rest)-len(after)), divides
	if t.isProperty = s.back(1).is("."); t.isProperty {
		return
	}
	switch t.text {
	case "await", "case", "default", "delete", "do", "else", "extends", "in", "instanceof", "new", "return", "throw", "typeof", "void", "yield":
		t.slashAfter = startsRegexp
	case "of":
		t.slashAfter = unknowable
	}
}

func (s *scanner) scanString(t *token) error {
	for at := 1; at < len(s.rest) && s.rest[at] != '\n'; at++ {
		switch s.rest[at] {
		case '\\':
			at++
		case s.rest[0]:
			t.kind, t.text, t.slashAfter = literal, s.take(at+1), divides
			return nil
		}
	}
	return s.refuse("a string is never closed")
}

// scanTemplate reads from a backquote, or from a substitution's end, to the next of either kind.
func (s *scanner) scanTemplate(t *token) error {
	for at := 1; at < len(s.rest); at++ {
		switch {
		case s.rest[at] == '\\':
			at++
		case s.rest[at] == '`':
			t.kind, t.text, t.slashAfter = literal, s.take(at+1), divides
			return nil
		case strings.HasPrefix(s.rest[at:], "${"):
			t.kind, t.text = literal, s.take(at+len("${"))
			s.open = append(s.open, bracket{closer: '}', line: s.line, inTemplate: true})
			return nil
		}
	}
	return s.refuse("a template is never closed")
}

func (s *scanner) scanSlash(t *token) error {
	switch meaning := s.back(1).slashAfter; {
	case meaning == unknowable || (meaning == divides && strings.Contains(t.gap, "\n")):
		return s.refuse("this slash could divide or start a regular expression; put its operand in parentheses")
	case meaning == divides:
		t.kind, t.text = mark, s.take(1)
		return nil
	}
	inClass := false
	for at := 1; at < len(s.rest) && s.rest[at] != '\n'; at++ {
		switch character := s.rest[at]; {
		case character == '\\':
			at++
		case character == '[' || character == ']':
			inClass = character == '['
		case character == '/' && !inClass:
			afterFlags := strings.TrimLeftFunc(s.rest[at+1:], isWordRune)
			t.kind, t.text, t.slashAfter = literal, s.take(len(s.rest)-len(afterFlags)), divides
			return nil
		}
	}
	return s.refuse("a regular expression is never closed")
}

func (s *scanner) scanOpener(t *token) {
	last := s.back(1)
	s.open = append(s.open, bracket{
		closer: ")]}"[strings.IndexByte("([{", s.rest[0])], line: s.line,
		isCondition: last.is("if") || last.is("while") || last.is("for") || (last.is("await") && s.back(2).is("for")),
	})
	t.kind, t.text = mark, s.take(1)
}

func (s *scanner) scanCloser(t *token) error {
	if t.depth--; t.depth < 0 || s.open[t.depth].closer != s.rest[0] {
		return s.refuse("this bracket closes nothing")
	}
	closed := s.open[t.depth]
	s.open = s.open[:t.depth]
	switch {
	case closed.inTemplate:
		return s.scanTemplate(t)
	case closed.closer == '}':
		t.slashAfter = unknowable
	case !closed.isCondition:
		t.slashAfter = divides
	}
	t.kind, t.text = mark, s.take(1)
	return nil
}

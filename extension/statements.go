package extension

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Import is one import statement of a Module.
type Import struct {
	// From is the path of the imported file, within page/.
	From  string
	Names []string
	line  int
}

// parsed is a module with its import and export statements rewritten as a function's body.
type parsed struct {
	file    string
	imports []Import
	exports []string
	body    strings.Builder
	tokens  []token
}

// parse takes named imports at the top of a file, and exported functions, classes and single constants.
// It refuses every other form. The body has no comments, and each line keeps its number.
func parse(file, source string) (*parsed, error) {
	tokens, err := tokenize(file, source)
	if err != nil {
		return nil, err
	}
	p := &parsed{file: file, tokens: tokens}
	at := 0
	for p.at(at).is("import") {
		if at, err = p.rewriteImport(at); err != nil {
			return nil, err
		}
	}
	sawAsync := false
	for ; at < len(tokens); at++ {
		t := tokens[at]
		sawAsync = t.is("async") || (sawAsync && (t.depth > 0 || !t.is(";")))
		switch {
		case t.is("import") && !p.at(at+1).is(":"):
			return nil, refuse(file, t.line, "import is understood only as `import { a, b as c } from './file.js';` at the top of the file")
		case t.is("await") && !sawAsync:
			return nil, refuse(file, t.line, "a module cannot await outside an async function")
		case t.is("export") && t.depth == 0:
			if err := p.noteExport(at + 1); err != nil {
				return nil, err
			}
			t.text = ""
		}
		p.body.WriteString(t.gap + t.text)
	}
	return p, nil
}

// at returns a token, or a zero one past the end.
func (p *parsed) at(index int) token {
	if index >= len(p.tokens) {
		return token{}
	}
	return p.tokens[index]
}

// rewriteImport returns the index of the token after the statement.
func (p *parsed) rewriteImport(start int) (int, error) {
	statement := Import{line: p.at(start).line}
	var bindings []string
	at := start + 2
	for p.at(at).kind == word {
		name := p.at(at).text
		binding := name
		if at++; p.at(at).is("as") && p.at(at+1).kind == word {
			binding, at = name+": "+p.at(at+1).text, at+2
		}
		statement.Names, bindings = append(statement.Names, name), append(bindings, binding)
		if !p.at(at).is(",") {
			break
		}
		at++
	}
	quoted := p.at(at + 2).text
	target := strings.Trim(quoted, `'"`)
	if !p.at(start+1).is("{") || !p.at(at).is("}") || !p.at(at+1).is("from") || target == quoted || !p.at(at+3).is(";") {
		return 0, refuse(p.file, statement.line, "import is understood only as `import { a, b as c } from './file.js';`")
	}
	statement.From = path.Join(path.Dir(p.file), target)
	isRelative := strings.HasPrefix(target, "./") || strings.HasPrefix(target, "../")
	if !isRelative || strings.HasPrefix(statement.From, "../") || strings.Contains(target, `\`) {
		return 0, refuse(p.file, statement.line, "%s is not a relative path within page/", quoted)
	}
	p.imports = append(p.imports, statement)
	fmt.Fprintf(&p.body, "%sconst {%s} = tabwire.load(%q);%s", p.at(start).gap, strings.Join(bindings, ", "), statement.From,
		strings.Repeat("\n", p.at(at+3).line-statement.line))
	return at + 4, nil
}

func (p *parsed) noteExport(at int) error {
	line := p.at(at - 1).line
	if p.at(at).is("async") && p.at(at+1).is("function") {
		at++
	}
	keyword := p.at(at)
	if keyword.is("function") && p.at(at+1).is("*") {
		at++
	}
	name := p.at(at + 1)
	if !(keyword.is("function") || keyword.is("class") || keyword.is("const")) || name.kind != word {
		return refuse(p.file, line, "export is understood only before a named function, class or const")
	}
	if slices.Contains(p.exports, name.text) {
		return refuse(p.file, line, "%s is exported twice", name.text)
	}
	p.exports = append(p.exports, name.text)
	if !keyword.is("const") {
		return nil
	}
	for _, t := range p.tokens[at:] {
		switch {
		case t.depth == 0 && t.is(";"):
			return nil
		case t.depth == 0 && t.is(","):
			return refuse(p.file, t.line, "an exported const declares one name; give each its own statement")
		}
	}
	return refuse(p.file, line, "an exported const ends with a semicolon")
}

// checkLoneFunction refuses a file that holds anything but one exported function.
func (p *parsed) checkLoneFunction() error {
	const problem = "a file for the page's own world holds one exported function and nothing else"
	if !p.at(0).is("export") || p.at(1).is("const") || p.at(1).is("class") {
		return refuse(p.file, max(p.at(0).line, 1), problem)
	}
	end := slices.IndexFunc(p.tokens, func(t token) bool { return t.depth == 0 && t.is("}") })
	if end < len(p.tokens)-1 {
		return refuse(p.file, p.at(end+1).line, problem)
	}
	return nil
}

package contract

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// flow knows what is put into each variable, parameter, result and field, so that a string can be traced to its constants.
type flow struct {
	*program
	sources map[*types.Var][]source
	// methods lets a call through an interface reach each method that could answer it.
	methods map[string][]*types.Func
	// closures holds the function literals that each variable is given.
	closures map[types.Object][]*types.Signature
}

// source is one expression that a variable is given. It is nil where the value cannot be followed.
type source struct {
	expr ast.Expr
	// result picks one of a call's results.
	result int
	// site is the call, literal or statement that gives it.
	site ast.Node
}

// value is a string that an expression can have, and where it is written.
type value struct {
	text    string
	isKnown bool
	at      ast.Node
}

func newFlow(p *program) *flow {
	f := &flow{p, map[*types.Var][]source{}, map[string][]*types.Func{}, map[types.Object][]*types.Signature{}}
	p.inspect(func(node ast.Node) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			function := p.info.Defs[node.Name].(*types.Func)
			if f.noteReturns(function.Signature(), node.Body); node.Recv != nil {
				f.methods[function.Name()] = append(f.methods[function.Name()], function)
			}
		case *ast.FuncLit:
			f.noteReturns(p.info.TypeOf(node).(*types.Signature), node.Body)
		case *ast.AssignStmt:
			f.give(node, f.variables(node.Lhs...), node.Rhs)
		case *ast.ValueSpec:
			for i, name := range node.Names {
				f.give(node, slices.Insert(make([]*types.Var, len(node.Names)-1), i, f.variable(name)), node.Values)
			}
		case *ast.RangeStmt:
			f.give(node, f.variables(node.Key), []ast.Expr{nil})
			f.give(node, f.variables(node.Value), []ast.Expr{node.X})
		case *ast.CompositeLit:
			f.noteFields(node)
		}
	})
	called := map[*ast.Ident]bool{}
	p.inspect(func(node ast.Node) {
		switch node := node.(type) {
		case *ast.CallExpr:
			called[nameOf(node.Fun)] = true
			for _, callee := range f.callees(node) {
				f.give(node, slices.Collect(callee.Params().Variables()), node.Args)
			}
		case *ast.Ident:
			// A function that is passed around may be called with anything.
			if function, ok := p.info.Uses[node].(*types.Func); ok && !called[node] {
				for parameter := range function.Origin().Signature().Params().Variables() {
					f.sources[parameter] = append(f.sources[parameter], source{site: node})
				}
			}
		}
	})
	return f
}

func nameOf(expr ast.Expr) *ast.Ident {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return expr
	case *ast.SelectorExpr:
		return expr.Sel
	case *ast.IndexExpr:
		return nameOf(expr.X)
	}
	return nil
}

// variable returns what an expression names. An element stands for its whole slice or map.
func (f *flow) variable(expr ast.Expr) *types.Var {
	if variable, ok := f.info.ObjectOf(nameOf(expr)).(*types.Var); ok {
		return variable.Origin()
	}
	return nil
}

func (f *flow) variables(exprs ...ast.Expr) (variables []*types.Var) {
	for _, expr := range exprs {
		variables = append(variables, f.variable(expr))
	}
	return variables
}

func (f *flow) give(site ast.Node, variables []*types.Var, exprs []ast.Expr) {
	for i, variable := range variables {
		given := source{site: site}
		switch {
		case variable == nil || len(exprs) == 0:
			continue
		case i < len(exprs):
			given.expr = exprs[i]
		case len(exprs) == 1:
			given.expr, given.result = exprs[0], i
		}
		if literal, ok := given.expr.(*ast.FuncLit); ok {
			f.closures[variable] = append(f.closures[variable], f.info.TypeOf(literal).(*types.Signature))
		}
		f.sources[variable] = append(f.sources[variable], given)
	}
}

func (f *flow) noteReturns(signature *types.Signature, body *ast.BlockStmt) {
	ast.Inspect(body, func(node ast.Node) bool {
		if statement, ok := node.(*ast.ReturnStmt); ok {
			f.give(statement, slices.Collect(signature.Results().Variables()), statement.Results)
		}
		_, isAnothers := node.(*ast.FuncLit)
		return !isAnothers
	})
}

func (f *flow) noteFields(literal *ast.CompositeLit) {
	fields, ok := f.info.TypeOf(literal).Underlying().(*types.Struct)
	for i := 0; ok && i < len(literal.Elts); i++ {
		field, given := fields.Field(i).Origin(), literal.Elts[i]
		if keyed, ok := given.(*ast.KeyValueExpr); ok {
			field, given = f.variable(keyed.Key), keyed.Value
		}
		f.give(literal, []*types.Var{field}, []ast.Expr{given})
	}
}

func (f *flow) callees(call *ast.CallExpr) []*types.Signature {
	object := f.info.ObjectOf(nameOf(call.Fun))
	function, ok := object.(*types.Func)
	if !ok {
		return f.closures[object]
	}
	signature := function.Origin().Signature()
	if signature.Recv() == nil || !types.IsInterface(signature.Recv().Type()) {
		return []*types.Signature{signature}
	}
	var callees []*types.Signature
	for _, method := range f.methods[function.Name()] {
		if types.Identical(method.Signature(), signature) {
			callees = append(callees, method.Signature())
		}
	}
	return callees
}

// tracer follows one question back through a flow.
type tracer struct {
	*flow
	// passed holds each variable on the way, with the call whose result was being traced.
	passed map[visit]bool
}

type visit struct {
	variable *types.Var
	within   *ast.CallExpr
}

func (f *flow) tracer() tracer { return tracer{f, map[visit]bool{}} }

// held lists what a variable can hold. Inside the calls, a parameter holds only what that call gave it.
func (t tracer) held(variable *types.Var, calls []*ast.CallExpr, at ast.Node) (values []value) {
	here, sources := visit{variable: variable}, t.sources[variable]
	if last := len(calls) - 1; last >= 0 {
		here.within = calls[last]
		if own := slices.IndexFunc(sources, func(s source) bool { return s.site == calls[last] }); own >= 0 {
			sources, calls = sources[own:own+1], calls[:last:last]
		}
	}
	if len(sources) == 0 {
		return []value{{at: at}}
	}
	if t.passed[here] {
		return nil
	}
	t.passed[here] = true
	for _, each := range sources {
		values = append(values, t.values(each, calls)...)
	}
	return values
}

func (t tracer) values(of source, calls []*ast.CallExpr) (values []value) {
	if of.expr == nil {
		return []value{{at: of.site}}
	}
	if known := t.info.Types[of.expr].Value; known != nil && known.Kind() == constant.String {
		return []value{{constant.StringVal(known), true, of.expr}}
	}
	if variable := t.variable(of.expr); variable != nil {
		return t.held(variable, calls, of.expr)
	}
	switch expr := ast.Unparen(of.expr).(type) {
	case *ast.CompositeLit:
		for _, element := range expr.Elts {
			if keyed, ok := element.(*ast.KeyValueExpr); ok {
				element = keyed.Value
			}
			values = append(values, t.values(source{expr: element}, calls)...)
		}
		return values
	case *ast.BinaryExpr:
		if ending := t.info.Types[expr.Y].Value; expr.Op == token.ADD && ending != nil && len(calls) == 0 {
			values = t.tracer().values(source{expr: expr.X}, nil)
			for i := range values {
				values[i].text += constant.StringVal(ending)
			}
			return values
		}
	case *ast.CallExpr:
		callees := t.callees(expr)
		for _, callee := range callees {
			values = append(values, t.held(callee.Results().At(of.result), append(slices.Clip(calls), expr), expr)...)
		}
		if len(callees) > 0 {
			return values
		}
	}
	return []value{{at: of.expr}}
}

// pairs lists what two expressions can be together. Two parameters or fields that are always given together stay together.
func (f *flow) pairs(first, second source, passed map[*types.Var]bool) (pairs [][2]value) {
	a, b := f.variable(first.expr), f.variable(second.expr)
	sameSite := func(x, y source) bool { return x.site == y.site }
	if len(f.sources[a]) > 0 && slices.EqualFunc(f.sources[a], f.sources[b], sameSite) {
		if !passed[a] {
			passed[a] = true
			for i := range f.sources[a] {
				pairs = append(pairs, f.pairs(f.sources[a][i], f.sources[b][i], passed)...)
			}
		}
		return pairs
	}
	seconds := f.tracer().values(second, nil)
	for _, x := range f.tracer().values(first, nil) {
		for _, y := range seconds {
			pairs = append(pairs, [2]value{x, y})
		}
	}
	return pairs
}

// literals lists every string that is written out.
func (f *flow) literals() (values []value) {
	f.inspect(func(node ast.Node) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text := constant.StringVal(constant.MakeFromLiteral(literal.Value, token.STRING, 0))
			values = append(values, value{text, true, literal})
		}
	})
	return values
}

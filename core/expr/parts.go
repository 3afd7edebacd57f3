package expr

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"

	"github.com/rouse/rouse/core/value"
)

// conjuncts returns the parts that && joins at the top of e.
func conjuncts(e ast.Expr) (parts []ast.Expr) {
	if e.Kind() != ast.CallKind || e.AsCall().FunctionName() != operators.LogicalAnd {
		return []ast.Expr{e}
	}
	for _, arg := range e.AsCall().Args() {
		parts = append(parts, conjuncts(arg)...)
	}
	return parts
}

// Test is an entry of a clause's where that an event must pass for a part of an expression to be true.
type Test struct {
	// Lists is set only in a Need. It has the path of a list, then that of a list in its items, and so on.
	// Path then begins at an item of the last, and it is enough that one passes. An empty path stays where it is.
	Lists    []string
	Path, Op string
	// Value is an array for in.
	Value  value.Value
	Column int
}

// Tests returns those of the parts at the top of an expression over one event, and whether passing them all is enough.
func (p *Program) Tests() (tests []Test, complete bool) {
	complete = true
	for _, part := range conjuncts(p.checked.Expr()) {
		test, ok := p.asTest(part, dataScope)
		if ok {
			tests = append(tests, test)
		}
		// A where's contains also looks in an array, on which CEL's fails.
		complete = complete && ok && test.Op != "contains"
	}
	return tests, complete
}

var (
	testOps = map[string]string{
		operators.Equals: "eq", operators.NotEquals: "neq", operators.In: "in",
		"startsWith": "startsWith", "endsWith": "endsWith", "contains": "contains", "matches": "regex",
		operators.Greater: "gt", operators.GreaterEquals: "gte", operators.Less: "lt", operators.LessEquals: "lte",
	}
	mirrored = map[string]string{"eq": "eq", "neq": "neq", "gt": "lt", "gte": "lte", "lt": "gt", "lte": "gte"}
)

func (p *Program) asTest(e ast.Expr, names scope) (test Test, ok bool) {
	call := e.AsCall()
	op, args := testOps[call.FunctionName()], call.Args()
	if call.IsMemberFunction() {
		args = slices.Insert(slices.Clone(args), 0, call.Target())
	}
	if op == "" || len(args) != 2 {
		return test, false
	}
	field, operand := args[0], args[1]
	if field.Kind() == ast.LiteralKind {
		field, operand, op = operand, field, mirrored[op]
	}
	lists, path, root := names.locate(field)
	if root == nil || lists == nil && path == "" {
		return test, false
	}
	test = Test{Lists: lists, Path: path, Op: op, Value: literal(operand, op == "in"), Column: p.column(root)}
	switch op {
	case "":
		return test, false
	case "gt", "gte", "lt", "lte":
		ok = test.Value.Kind() == value.KindNumber
	default:
		ok = !test.Value.IsMissing()
	}
	return test, ok
}

// scope has the variables that stand for a part of an event's data, with the Test.Lists that lead to each.
type scope map[string][]string

var dataScope = scope{"data": nil}

// locate returns where in the data a field is, if a where could name it too, and the variable that it starts from. Otherwise root is nil.
func (s scope) locate(e ast.Expr) (lists []string, path string, root ast.Expr) {
	var keys []string
	for e.Kind() != ast.IdentKind {
		var key string
		if call := e.AsCall(); e.Kind() == ast.SelectKind && !e.AsSelect().IsTestOnly() {
			key, e = e.AsSelect().FieldName(), e.AsSelect().Operand()
		} else if call.FunctionName() == operators.Index {
			key, _ = literalString(call.Args()[1])
			e = call.Args()[0]
		}
		if strings.Trim(key, "0123456789") == "" || strings.Contains(key, ".") {
			return nil, "", nil
		}
		keys = slices.Insert(keys, 0, key)
	}
	lists, known := s[e.AsIdent()]
	if !known {
		return nil, "", nil
	}
	return lists, strings.Join(keys, "."), e
}

// literal returns a constant scalar, or a list of them that is not empty, or else missing.
func literal(e ast.Expr, isList bool) value.Value {
	if !isList {
		if e.Kind() != ast.LiteralKind || e.AsLiteral().Type() == types.BytesType {
			return value.Value{}
		}
		return scalarOf(e.AsLiteral())
	}
	var items []string
	for _, item := range e.AsList().Elements() {
		v := literal(item, false)
		if v.IsMissing() {
			return v
		}
		items = append(items, v.String())
	}
	if items == nil {
		return value.Value{}
	}
	return value.Parse("[" + strings.Join(items, ",") + "]")
}

// Miss says why an expression did not pass, or gave no value.
type Miss struct {
	// Part is the first that is not true of the parts that && joins at the top.
	Part string
	// Passed and Parts count those that are true, and all of them.
	Passed, Parts int
	// Err is nil if the part is simply false.
	Err error
	// Found are the values that the part reads, of each ref's last event.
	Found []Found
}

// Found is a value that an expression has read. It may be missing.
type Found struct {
	Read  Read
	Value value.Value
}

// Explain returns why the expression fails on an input, or nil if it does not. It is much slower than Eval.
// inputFor must return the same input for any program, since each part is compiled on its own.
func (p *Program) Explain(inputFor func(*Program) Input) *Miss {
	parts := conjuncts(p.checked.Expr())
	var miss *Miss
	passed := 0
	for _, part := range parts {
		alone := p.alone(part, len(parts))
		in := inputFor(alone)
		v, err := alone.Eval(in)
		if err == nil && (p.want != Boolean || v.IsTrue()) {
			passed++
		} else if miss == nil {
			miss = &Miss{Part: alone.Text, Parts: len(parts), Err: err}
			for i, r := range alone.Reads {
				if len(r.Path) > 0 && (r.Ref == "" || in.Count(r.Ref) > 0) {
					miss.Found = append(miss.Found, Found{r, in.Value(i, Last)})
				}
			}
		}
	}
	if miss != nil {
		miss.Passed = passed
	}
	return miss
}

// alone compiles one of so many parts. If that cannot be done, the whole stands for it.
func (p *Program) alone(part ast.Expr, parts int) *Program {
	text, err := parser.Unparse(part, p.checked.SourceInfo(), parser.WrapOnColumn(MaxLength))
	if err != nil || parts == 1 {
		return p
	}
	var alone *Program
	if p.refs == nil {
		alone, err = ForEvent(text, Boolean)
	} else {
		alone, err = ForMatch(text, p.refs, Boolean)
	}
	if err != nil {
		return p
	}
	return alone
}

package expr

import (
	"maps"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// maxNeeds bounds those of one ||, which has one for each pair from its two sides.
const maxNeeds = 8

// Need is tests of which an event must pass at least one for an expression to be true.
type Need []Test

// Needs returns what an expression over one event implies besides its Tests: by ||, by exists, and by in over a field.
func (p *Program) Needs() (needs []Need) {
	for _, part := range conjuncts(p.checked.Expr()) {
		if _, isTest := p.asTest(part, dataScope); !isTest {
			needs = append(needs, p.needsOf(part, dataScope)...)
		}
	}
	return needs
}

func (p *Program) needsOf(e ast.Expr, names scope) (needs []Need) {
	if test, ok := p.asTest(e, names); ok {
		return []Need{{test}}
	}
	if loop := e.AsComprehension(); isExists(e) {
		lists, path, root := names.locate(loop.IterRange())
		if root == nil {
			return nil
		}
		inner := maps.Clone(names)
		inner[loop.IterVar()] = append(slices.Clip(lists), path)
		return p.needsOf(loop.LoopStep().AsCall().Args()[1], inner)
	}
	switch args := e.AsCall().Args(); e.AsCall().FunctionName() {
	case operators.LogicalAnd:
		return append(p.needsOf(args[0], names), p.needsOf(args[1], names)...)
	case operators.LogicalOr:
		right := p.needsOf(args[1], names)
		for _, a := range p.needsOf(args[0], names) {
			for _, b := range right[:min(len(right), maxNeeds-len(needs))] {
				needs = append(needs, slices.Concat(a, b))
			}
		}
	case operators.In:
		lists, path, root := names.locate(args[1])
		if item := literal(args[0], false); root != nil && !item.IsMissing() {
			return []Need{{{Lists: append(slices.Clip(lists), path), Op: "eq", Value: item}}}
		}
	}
	return needs
}

// isExists recognises the loop that the macro exists becomes.
func isExists(e ast.Expr) bool {
	loop := e.AsComprehension()
	return e.Kind() == ast.ComprehensionKind && !loop.HasIterVar2() && loop.AccuInit().AsLiteral() == types.False &&
		loop.LoopStep().AsCall().FunctionName() == operators.LogicalOr && loop.Result().AsIdent() == loop.AccuVar()
}

package core

import "encoding/json"

// SaveAndLoad replaces all of the trigger's state with a copy that has been through its stored form.
func (s *Simulation) SaveAndLoad() error {
	for p := range s.partitions.all {
		loaded, err := s.program.LoadPartition(p.key, p.Save())
		if err != nil {
			return err
		}
		p.Partition = *loaded
	}
	saved, err := json.Marshal(s.trigger.State)
	if err != nil {
		return err
	}
	s.trigger = NewTrigger(s.program, State{})
	return json.Unmarshal(saved, &s.trigger.State)
}

// Saved returns the parts of all the partitions in their stored form.
func (s *Simulation) Saved() (parts [][]byte) {
	for p := range s.partitions.all {
		parts = append(parts, p.Save()...)
	}
	return parts
}

// Partitions returns how many partitions have state.
func (s *Simulation) Partitions() int { return len(s.partitions.byHash) }

// Shrink makes the program fold, and merge if asked, at sizes that a short stream reaches.
func (p *Program) Shrink(merge bool) {
	p.sizes.foldBatch, p.sizes.evidence, p.sizes.block, p.sizes.snapshot = 4, 2, 2, 1
	if merge {
		p.sizes.mergeEvery, p.sizes.mergeAbove = 1, 1
	} else {
		p.sizes.mergeAbove = 1000
	}
}

// CountSteps makes the program count the events that pass through its pattern, replayed ones too.
func (p *Program) CountSteps() *int {
	count, step := new(int), p.root.step
	p.root.step = func(s *stepper, n *node, mayStart bool) []*match {
		*count++
		return step(s, n, mayStart)
	}
	return count
}

// Tried counts the conditions that events have reached.
func (s *Sieve) Tried() (count int) {
	for _, conditions := range s.members {
		for _, c := range conditions {
			if c.in.triedBy > 0 {
				count++
			}
		}
	}
	return count
}

package core

import "hash/maphash"

// resident is a partition that a Simulation keeps in memory.
type resident struct {
	alarmAt int64
	// next is another whose key has the same hash, or the next one that is free.
	next *resident
	Partition
}

var keySeed = maphash.MakeSeed()

func hashOfKey(key []byte) uint64 { return maphash.Bytes(keySeed, key) }

// residents are the Partitions of a Simulation.
type residents struct {
	program *Program
	// byHash finds a partition without reading its key, which a map of the keys would wait for.
	byHash map[uint64]*resident
	// free are dropped partitions, which are empty, for keys yet to come.
	free *resident
	// likely may spare the present step a search, and touched are those that it has opened.
	likely  *resident
	touched []*resident
}

func newResidents(p *Program) residents {
	return residents{program: p, byHash: map[uint64]*resident{}}
}

func (t *residents) Open(key []byte) (*Partition, error) {
	p := t.likely
	if p == nil || p.key != string(key) || p.IsEmpty() {
		p = t.find(key)
	}
	if p == nil {
		p = t.add(key)
	}
	t.touched = append(t.touched, p)
	return &p.Partition, nil
}

func (t *residents) find(key []byte) *resident {
	p := t.byHash[hashOfKey(key)]
	for p != nil && p.key != string(key) {
		p = p.next
	}
	return p
}

func (t *residents) add(key []byte) *resident {
	p, hash := t.free, hashOfKey(key)
	if p == nil {
		p = &resident{}
	} else {
		t.free = p.next
	}
	*p = resident{alarmAt: forever, next: t.byHash[hash], Partition: *t.program.NewPartition(string(key))}
	t.byHash[hash] = p
	return p
}

// drop removes a partition that is empty.
func (t *residents) drop(p *resident) {
	hash := maphash.String(keySeed, p.key)
	first := t.byHash[hash]
	link := &first
	for *link != p {
		link = &(*link).next
	}
	*link = p.next
	if first == nil {
		delete(t.byHash, hash)
	} else {
		t.byHash[hash] = first
	}
	p.alarmAt, p.next, t.free = forever, t.free, p
}

func (t *residents) all(yield func(*resident) bool) {
	for _, p := range t.byHash {
		for ; p != nil; p = p.next {
			if !yield(p) {
				return
			}
		}
	}
}

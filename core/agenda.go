package core

// agenda is a priority queue by instant; ties come out in no set order. It is a
// heap with four children to a parent, which then share a cache line.
type agenda[T any] []appointment[T]

type appointment[T any] struct {
	at   int64
	item T
}

const agendaFanOut = 4

// next returns the earliest instant, or forever if there is none.
func (a agenda[T]) next() int64 {
	if len(a) == 0 {
		return forever
	}
	return a[0].at
}

func (a *agenda[T]) add(at int64, item T) {
	heap, hole := append(*a, appointment[T]{}), len(*a)
	for parent := (hole - 1) / agendaFanOut; hole > 0 && heap[parent].at > at; parent = (hole - 1) / agendaFanOut {
		heap[hole], hole = heap[parent], parent
	}
	heap[hole], *a = appointment[T]{at, item}, heap
}

// take removes and returns an item of the earliest instant.
func (a *agenda[T]) take() T {
	heap, size := *a, len(*a)-1
	item, last, hole := heap[0].item, heap[size], 0
	for first := 1; first < size; first = hole*agendaFanOut + 1 {
		least, at := first, heap[first].at
		for child := first + 1; child < min(first+agendaFanOut, size); child++ {
			// Which child is earliest cannot be predicted, so this picks one without a branch.
			isEarlier := 0
			if heap[child].at < at {
				isEarlier = 1
			}
			least, at = least+(child-least)&-isEarlier, min(at, heap[child].at)
		}
		if last.at <= at {
			break
		}
		heap[hole], hole = heap[least], least
	}
	heap[hole] = last
	heap[size], *a = appointment[T]{}, heap[:size]
	return item
}

// appendDue appends the items that are due by an instant from the subtree at an index, until the list has most.
func (a agenda[T]) appendDue(items []T, index int, by int64, most int) []T {
	if index >= len(a) || a[index].at > by || len(items) >= most {
		return items
	}
	items = append(items, a[index].item)
	for child := range agendaFanOut {
		items = a.appendDue(items, index*agendaFanOut+1+child, by, most)
	}
	return items
}

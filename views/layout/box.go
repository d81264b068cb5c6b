package layout

// Node is a Box, or boxes side by side or one above another. Neighbours share a border.
type Node struct {
	Box
	across   bool
	children []Node
}

// Box is a titled rectangle.
type Box struct {
	ID     string // names it for focus, keys and the mouse; a box with none takes no focus
	Title  string
	Right  string // a second title, cut before the first is
	Bottom string // at the right of the lower border, such as "3 of 200"; a box below takes precedence
	// Size is the inner height (in Rows) or the width between the borders (in Columns). Boxes with
	// no Size share the rest by Weight, which defaults to 1.
	Size, Weight int
	// Draw returns up to h lines of up to w cells; any excess is cut. A margin of one cell at each
	// side is added for it. Only visible boxes are drawn.
	Draw func(w, h int) []string
}

// Leaf makes a node of a box.
func Leaf(b Box) Node { return Node{Box: b} }

// Rows stacks nodes from top to bottom.
func Rows(nodes ...Node) Node { return Node{children: nodes} }

// Columns sets nodes from left to right.
func Columns(nodes ...Node) Node { return Node{across: true, children: nodes} }

// Sized returns n with a fixed Size.
func (n Node) Sized(size int) Node { n.Size = size; return n }

// Weighted returns n with a Weight.
func (n Node) Weighted(weight int) Node { n.Weight = weight; return n }

// Placed is a box with its place: X, Y is its top left corner, and W and H count its borders.
type Placed struct {
	Box
	X, Y, W, H int
}

// Screen is a node laid out.
type Screen struct {
	Boxes []Placed
	w, h  int
}

// Place lays n out in w by h cells. If zoom is the ID of one of its boxes, that one has them all.
func Place(n Node, w, h int, zoom string) Screen {
	s := Screen{w: w, h: h}
	if w < 2 || h < 2 {
		return s
	}
	s.place(n, 0, 0, w, h)
	if b, ok := s.Find(zoom); ok {
		s.Boxes = []Placed{{Box: b.Box, W: w, H: h}}
	}
	return s
}

func (s *Screen) place(n Node, x, y, w, h int) {
	if n.children == nil {
		s.Boxes = append(s.Boxes, Placed{n.Box, x, y, w, h})
		return
	}
	length := h
	if n.across {
		length = w
	}
	at := 0
	for i, size := range share(n.children, length-len(n.children)-1) {
		switch {
		case at+size+2 > length:
			return
		case n.across:
			s.place(n.children[i], x+at, y, size+2, h)
		default:
			s.place(n.children[i], x, y+at, w, size+2)
		}
		at += size + 1
	}
}

// share divides room among nodes. What is left over goes to the last.
func share(nodes []Node, room int) []int {
	sizes := make([]int, len(nodes))
	room = max(room, 0)
	weights := 0
	for i, n := range nodes {
		if n.Size > 0 {
			sizes[i] = min(n.Size, room)
			room -= sizes[i]
		} else {
			weights += max(n.Weight, 1)
		}
	}
	for i, n := range nodes {
		if n.Size <= 0 {
			weight := max(n.Weight, 1)
			sizes[i] = (room*weight + weights/2) / weights
			room, weights = room-sizes[i], weights-weight
		}
	}
	if len(sizes) > 0 {
		sizes[len(sizes)-1] += room
	}
	return sizes
}

// Find returns the box with an ID.
func (s Screen) Find(id string) (Placed, bool) {
	for _, b := range s.Boxes {
		if b.ID == id && id != "" {
			return b, true
		}
	}
	return Placed{}, false
}

// Hit returns the box at a cell, and the cell as that box's Draw counts: its title is at y = −1.
func (s Screen) Hit(x, y int) (id string, innerX, innerY int) {
	for _, b := range s.Boxes {
		if x >= b.X && x < b.X+b.W-1 && y >= b.Y && y < b.Y+b.H-1 {
			return b.ID, x - b.X - 2, y - b.Y - 1
		}
	}
	return "", 0, 0
}

// Next returns the ID of the box that is step places after the given one, going round.
func (s Screen) Next(id string, step int) string {
	var ids []string
	at := 0
	for _, b := range s.Boxes {
		if b.ID == "" {
			continue
		}
		if b.ID == id {
			at = len(ids) + step
		}
		ids = append(ids, b.ID)
	}
	if len(ids) == 0 {
		return id
	}
	return ids[(at+len(ids))%len(ids)]
}

package screenshot

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"tabwire/auth/fault"
)

const (
	// cellSide is how near two changes must be to share a box, in pixels.
	cellSide = 16
	// fading leaves a quarter of the page's contrast behind the changes.
	fading = 4
)

var (
	changedColor = color.RGBA{255, 0, 0, 255}
	maskColor    = color.RGBA{190, 210, 255, 255}
	boxColor     = color.RGBA{160, 0, 160, 255}
)

// decode checks an image's size before it takes the memory. What is transparent becomes white, as a page's canvas is.
func decode(name string, content []byte) (*image.RGBA, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(content))
	if err == nil && (max(config.Width, config.Height) > maxSide || config.Width*config.Height > maxPixels) {
		return nil, fault.New(fault.TooLarge, "%s is %dx%d, over %d a side or %d megapixels", name, config.Width, config.Height, maxSide, maxPixels/1_000_000)
	}
	var decoded image.Image
	if err == nil {
		decoded, _, err = image.Decode(bytes.NewReader(content))
	}
	if err != nil {
		return nil, fault.New(fault.InvalidFile, "%s is not a whole PNG, JPEG or WebP image", name).WithHint("Make one with `screenshot`.")
	}
	if opaque, is := decoded.(*image.RGBA); is {
		return opaque, nil
	}
	flat := image.NewRGBA(decoded.Bounds())
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, decoded, flat.Rect.Min, draw.Over)
	return flat, nil
}

// blot is changed pixels that lie together.
type blot struct {
	box    image.Rectangle
	pixels int
}

func (b *blot) absorb(other blot) { b.box, b.pixels = b.box.Union(other.box), b.pixels+other.pixels }

// comparePixels returns the blots, the largest first, and draws them. A pixel that only one picture has is changed.
func comparePixels(before, after *image.RGBA, masks []image.Rectangle, tolerance int) (blots []blot, drawn *image.RGBA) {
	drawn = image.NewRGBA(before.Rect.Union(after.Rect))
	for _, mask := range masks {
		draw.Draw(drawn, mask, image.NewUniform(maskColor), image.Point{}, draw.Src)
	}
	shared, cells := before.Rect.Intersect(after.Rect), map[image.Point]*blot{}
	near := func(a, b uint8) bool { return int(max(a, b)-min(a, b)) <= tolerance }
	for y := range drawn.Rect.Dy() {
		var cell *blot
		for x := range drawn.Rect.Dx() {
			if x%cellSide == 0 {
				cell = nil
			}
			if drawn.RGBAAt(x, y) == maskColor {
				continue
			}
			a, b := before.RGBAAt(x, y), after.RGBAAt(x, y)
			if image.Pt(x, y).In(shared) && near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B) {
				grey := 255 - (255-uint8((int(b.R)+int(b.G)+int(b.B))/3))/fading
				drawn.SetRGBA(x, y, color.RGBA{grey, grey, grey, 255})
				continue
			}
			drawn.SetRGBA(x, y, changedColor)
			if at := image.Pt(x/cellSide, y/cellSide); cell == nil {
				if cells[at] == nil {
					cells[at] = &blot{}
				}
				cell = cells[at]
			}
			cell.absorb(blot{image.Rect(x, y, x+1, y+1), 1})
		}
	}
	blots = gatherCells(cells)
	for _, each := range blots {
		drawBox(drawn, each.box.Inset(-3))
	}
	return blots, drawn
}

// gatherCells joins the cells that touch, and empties the map.
func gatherCells(cells map[image.Point]*blot) (blots []blot) {
	for start := range cells {
		var whole blot
		for open := []image.Point{start}; len(open) > 0; {
			at := open[len(open)-1]
			open = open[:len(open)-1]
			if cell := cells[at]; cell != nil {
				whole.absorb(*cell)
				delete(cells, at)
				for i := range 9 {
					open = append(open, at.Add(image.Pt(i%3-1, i/3-1)))
				}
			}
		}
		blots = append(blots, whole)
	}
	slices.SortFunc(blots, func(a, b blot) int {
		return slices.Compare([]int{-a.pixels, a.box.Min.Y, a.box.Min.X}, []int{-b.pixels, b.box.Min.Y, b.box.Min.X})
	})
	return blots
}

func drawBox(on *image.RGBA, box image.Rectangle) {
	for x := box.Min.X; x < box.Max.X; x++ {
		on.SetRGBA(x, box.Min.Y, boxColor)
		on.SetRGBA(x, box.Max.Y-1, boxColor)
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		on.SetRGBA(box.Min.X, y, boxColor)
		on.SetRGBA(box.Max.X-1, y, boxColor)
	}
}

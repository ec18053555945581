package video

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"io"
	"slices"
	"time"

	xdraw "golang.org/x/image/draw"
)

const (
	// blindSide is the size of the screencast that only keeps a tab painting.
	blindSide = 16

	// A GIF without a global palette has a header of this size, and ends in one byte.
	gifHeaderBytes = 13
	gifLoop        = "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	gifTrailer     = ";"
	gifTick        = 10 * time.Millisecond
	// Browsers take a shorter delay to mean a tenth of a second.
	minGIFTicks = 2
	gifColours  = 256
)

func isBlind(picture []byte) bool {
	config, err := jpeg.DecodeConfig(bytes.NewReader(picture))
	return err != nil || max(config.Width, config.Height) <= blindSide
}

// size is the first frame's. Later ones are fitted into it.
func (f *film) size() (image.Point, error) {
	config, err := jpeg.DecodeConfig(f.jpeg(0))
	return image.Pt(config.Width, config.Height), err
}

// writeGIF encodes a frame at a time, and of each only the part that changed: image/gif would hold them all.
func writeGIF(ctx context.Context, to io.Writer, f *film, size image.Point) error {
	bounds := image.Rectangle{Max: size}
	before, now := image.NewRGBA(bounds), image.NewRGBA(bounds)
	shown := 0
	for i := range f.frames {
		picture, err := jpeg.Decode(f.jpeg(i))
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		fit(now, picture)
		ticks := max(int(f.until(i)/gifTick)-shown, minGIFTicks)
		shown += ticks
		var encoded bytes.Buffer
		one := gif.GIF{Image: []*image.Paletted{quantize(now, changed(before, now))}, Delay: []int{ticks}, Config: image.Config{Width: size.X, Height: size.Y}}
		if err := gif.EncodeAll(&encoded, &one); err != nil {
			return err
		}
		header, block := encoded.Bytes()[:gifHeaderBytes], encoded.Bytes()[gifHeaderBytes:encoded.Len()-len(gifTrailer)]
		if i == 0 {
			block = slices.Concat(header, []byte(gifLoop), block)
		}
		if _, err := to.Write(block); err != nil {
			return err
		}
		before, now = now, before
	}
	_, err := io.WriteString(to, gifTrailer)
	return err
}

func fit(canvas *image.RGBA, picture image.Image) {
	from, to := picture.Bounds(), canvas.Bounds()
	if from == to {
		draw.Draw(canvas, to, picture, image.Point{}, draw.Src)
		return
	}
	scale := min(float64(to.Dx())/float64(from.Dx()), float64(to.Dy())/float64(from.Dy()))
	draw.Draw(canvas, to, image.Black, image.Point{}, draw.Src)
	xdraw.ApproxBiLinear.Scale(canvas, image.Rect(0, 0, int(float64(from.Dx())*scale), int(float64(from.Dy())*scale)), picture, from, draw.Src, nil)
}

// changed is the box around the pixels that differ, and never empty.
func changed(before, now *image.RGBA) (box image.Rectangle) {
	for y := range now.Rect.Dy() {
		old, row := before.Pix[y*now.Stride:][:now.Stride], now.Pix[y*now.Stride:][:now.Stride]
		if bytes.Equal(old, row) {
			continue
		}
		left, right := 0, len(row)-1
		for old[left] == row[left] {
			left++
		}
		for old[right] == row[right] {
			right--
		}
		box = box.Union(image.Rect(left/4, y, right/4+1, y+1))
	}
	return cmp.Or(box, image.Rect(0, 0, 1, 1))
}

// shade is the pixels whose colours agree in their top five bits.
type shade struct {
	key, count int
	sum        [3]int
}

func shadeOf(pixel []uint8) int { return int(pixel[0]>>3)<<10 | int(pixel[1]>>3)<<5 | int(pixel[2]>>3) }

// quantize picks a palette by cutting the widest group of shades in two, again and again. It does not
// dither, which would blur text and make still parts flicker.
func quantize(picture *image.RGBA, box image.Rectangle) *image.Paletted {
	shades := make([]shade, 1<<15)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for pixel := range slices.Chunk(picture.Pix[picture.PixOffset(box.Min.X, y):picture.PixOffset(box.Max.X, y)], 4) {
			s := &shades[shadeOf(pixel)]
			s.key, s.count = shadeOf(pixel), s.count+1
			s.sum = [3]int{s.sum[0] + int(pixel[0]), s.sum[1] + int(pixel[1]), s.sum[2] + int(pixel[2])}
		}
	}
	indexes := make([]uint8, len(shades))
	groups := []group{groupOf(slices.DeleteFunc(shades, func(s shade) bool { return s.count == 0 }))}
	for len(groups) < gifColours {
		slices.SortFunc(groups, func(a, b group) int { return cmp.Compare(b.width, a.width) })
		widest := groups[0]
		if widest.width == 0 {
			break
		}
		slices.SortFunc(widest.shades, func(a, b shade) int { return cmp.Compare(a.level(widest.channel), b.level(widest.channel)) })
		middle := widest.shades[0].level(widest.channel) + widest.width/2
		at := slices.IndexFunc(widest.shades, func(s shade) bool { return s.level(widest.channel) > middle })
		groups = append(groups, groupOf(widest.shades[at:]))
		groups[0] = groupOf(widest.shades[:at])
	}
	paletted := image.NewPaletted(box, nil)
	for i, g := range groups {
		var all shade
		for _, s := range g.shades {
			indexes[s.key], all.count = uint8(i), all.count+s.count
			all.sum = [3]int{all.sum[0] + s.sum[0], all.sum[1] + s.sum[1], all.sum[2] + s.sum[2]}
		}
		paletted.Palette = append(paletted.Palette, color.RGBA{uint8(all.sum[0] / all.count), uint8(all.sum[1] / all.count), uint8(all.sum[2] / all.count), 0xff})
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			paletted.Pix[paletted.PixOffset(x, y)] = indexes[shadeOf(picture.Pix[picture.PixOffset(x, y):])]
		}
	}
	return paletted
}

func (s shade) level(channel int) int { return s.key >> (5 * channel) & 0x1f }

// group is shades that share a colour of the palette. They differ most in one channel, by width.
type group struct {
	shades         []shade
	channel, width int
}

func groupOf(shades []shade) group {
	g := group{shades: shades}
	for channel := range 3 {
		low, high := shades[0].level(channel), 0
		for _, s := range shades {
			low, high = min(low, s.level(channel)), max(high, s.level(channel))
		}
		if high-low > g.width {
			g.channel, g.width = channel, high-low
		}
	}
	return g
}

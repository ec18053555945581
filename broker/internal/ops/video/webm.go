package video

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const maxOutputRunes = 300

func writeWebM(ctx context.Context, to io.Writer, f *film, size image.Point) error {
	const kept = "The video is kept: `video stop` with a .gif needs no tools."
	ffmpeg, err := exec.LookPath("ffmpeg")
	if err != nil {
		return fault.New(fault.Unsupported, "WebM needs ffmpeg on the broker's PATH").WithHint(kept)
	}
	// Into a pipe, ffmpeg could not go back to write the duration and the index.
	folder, err := os.MkdirTemp("", "tabwire-video-")
	if err != nil {
		return fault.New(fault.FileError, "cannot make a temporary folder: %w", err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "video.webm")
	var frames []io.Reader
	for i := range f.frames {
		for first := true; first || time.Duration(len(frames))*time.Second/time.Duration(f.fps) < f.until(i); first = false {
			frames = append(frames, f.jpeg(i))
		}
	}
	command := exec.CommandContext(ctx, ffmpeg, "-loglevel", "error", "-f", "image2pipe", "-framerate", fmt.Sprint(f.fps), "-c:v", "mjpeg", "-i", "-",
		"-vf", fmt.Sprintf("scale=%d:%d:force_original_aspect_ratio=decrease:out_range=tv,format=yuv444p,pad=%[1]d:%[2]d,format=yuv420p", size.X, size.Y),
		"-c:v", "libvpx", "-deadline", "realtime", "-cpu-used", "8", "-crf", "10", "-b:v", "2M", path)
	command.Stdin = io.MultiReader(frames...)
	if output, err := command.CombinedOutput(); err != nil {
		return cmp.Or[error](context.Cause(ctx), fault.New(fault.Unsupported, "ffmpeg failed: %s", api.Clip(api.OneLine(string(output)), maxOutputRunes)).WithHint(kept))
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

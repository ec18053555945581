package screenshot

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"path"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// maxImagesBytes bounds what one call saves.
const maxImagesBytes = 256 << 20

func saveImages(c *page.Call, p api.ImagesParams) (api.SavedImages, error) {
	result := api.SavedImages{Images: []api.SavedImage{}}
	roots, err := imageRoots(c, p.OptionalTarget)
	if err != nil {
		return result, err
	}
	seen, total := map[string]bool{}, 0
	for _, root := range roots {
		var found api.SavedImages
		if err := root.Frame.Call(contentLibrary, "images", &found, root.Number, p.MinSize, p.Limit); err != nil {
			return result, err
		}
		result.More += found.More
		for _, each := range found.Images {
			if seen[each.URL] {
				continue
			}
			if seen[each.URL] = true; len(result.Images) >= p.Limit || total > maxImagesBytes {
				result.More++
				continue
			}
			if each, err = saveImage(c, root.Frame, each, p.Dir); err != nil {
				return result, err
			}
			result.Images, total = append(result.Images, each), total+each.Bytes
		}
	}
	return result, nil
}

func imageRoots(c *page.Call, target api.OptionalTarget) ([]page.Element, error) {
	if target.Target == "" {
		return page.Gather(c, func(frame *page.Frame) (page.Element, error) { return frame.Element(0), nil })
	}
	found, err := page.Await(c, api.Target(target))
	return []page.Element{found.Element}, err
}

// saveImage fails only for what ends the call. An image's own trouble goes into its entry.
func saveImage(c *page.Call, frame *page.Frame, image api.SavedImage, dir string) (api.SavedImage, error) {
	address := image.URL
	if strings.HasPrefix(address, "data:") {
		image.URL, _, _ = strings.Cut(api.ShortURL(address), ",")
	} else {
		image.URL = c.ShownURL(address)
	}
	content, err := imageBytes(c, frame, address)
	kind, extension := imageType(content)
	if err == nil && kind == "" {
		err = fault.New(fault.InvalidFile, "it is no image")
	}
	if err != nil {
		image.Problem = fault.From(err).Message
		return image, context.Cause(c)
	}
	name := "image"
	if parsed, err := url.Parse(address); err == nil && strings.HasPrefix(parsed.Scheme, "http") {
		base := path.Base(parsed.Path)
		name = cmp.Or(strings.Trim(strings.TrimSuffix(base, path.Ext(base)), "./"), name)
	}
	image.Bytes = len(content)
	image.File, err = c.Files.Send(api.FileInfo{Path: dir, Name: name + extension, MIME: kind}, content)
	return image, err
}

// imageBytes asks Chrome for what it loaded, which needs no CORS and no second request. A lazy image must be fetched.
func imageBytes(c *page.Call, frame *page.Frame, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(c, page.ActionTimeout)
	defer cancel()
	if !strings.HasPrefix(address, "data:") {
		if err := c.Permit(address); err != nil {
			return nil, err
		}
		var held struct {
			Content       string
			Base64Encoded bool
		}
		err := frame.Target.Send(ctx, "Page.getResourceContent", page.Params{"frameId": frame.Slot.ID(), "url": address}, &held)
		switch {
		case err != nil || held.Content == "":
		case held.Base64Encoded:
			return base64.StdEncoding.DecodeString(held.Content)
		default:
			return []byte(held.Content), nil
		}
	}
	response, err := frame.Under(ctx).Fetch(page.Request{URL: address, Unlogged: true})
	if err == nil && response.Status != http.StatusOK {
		err = fault.New(fault.NotFound, "HTTP %d", response.Status)
	}
	return response.Body, err
}

// imageType goes by the content, so that a page cannot choose a file's extension.
func imageType(content []byte) (kind, extension string) {
	const svgWithin = 1024
	start := content[:min(len(content), svgWithin)]
	switch kind = http.DetectContentType(content); {
	case kind == "image/jpeg":
		return kind, ".jpg"
	case kind == "image/x-icon":
		return kind, ".ico"
	case strings.HasPrefix(kind, "image/"):
		return kind, "." + strings.TrimPrefix(kind, "image/")
	case bytes.Index(start, []byte("ftypavi")) == 4:
		return "image/avif", ".avif"
	case bytes.Contains(start, []byte("<svg")) && !bytes.Contains(bytes.ToLower(start), []byte("<html")):
		return "image/svg+xml", ".svg"
	}
	return "", ""
}

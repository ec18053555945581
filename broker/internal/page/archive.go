package page

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

const maskedValue = "********"

// secret is the value of a secret field's attribute, or with no Attribute, a text area's content.
type secret struct{ Attribute, Value string }

// Archive saves the page as MHTML, without forbidden frames and with secrets masked.
func Archive(c *Call, p api.MHTMLParams) (result api.SavedFile, err error) {
	arrivals := watchArrivals(c)
	defer arrivals.stop()
	type seen struct {
		frame   *Frame
		secrets []secret
	}
	frames, err := Gather(c, func(frame *Frame) (seen, error) {
		found := seen{frame: frame}
		err := frame.Call("picture/content.js", "secretsInMarkup", &found.secrets)
		return found, err
	})
	if err != nil {
		return result, err
	}
	forbidden := c.Tab.ForbiddenFrames()
	var snapshot struct{ Data string }
	if err := frames[0].frame.document.Target.Send(c, "Page.captureSnapshot", bridge.Params{"format": "mhtml"}, &snapshot); err != nil {
		return result, err
	}
	if err := arrivals.check(c, forbidden); err != nil {
		return result, err
	}
	secretsByFrame := map[string][]secret{}
	for _, each := range frames {
		secretsByFrame[each.frame.Slot.ID()] = each.secrets
	}
	content, err := censor(snapshot.Data, secretsByFrame, func(url string) bool { return !strings.HasPrefix(url, "http") || c.Permit(url) == nil })
	if err != nil {
		return result, fault.New(fault.BrowserError, "Chrome made no readable archive: %w", err)
	}
	result = api.SavedFile{Bytes: int64(len(content)), MaskedFrames: len(forbidden)}
	result.File, err = c.Files.Send(api.FileInfo{Path: p.File, Name: "page.mhtml", MIME: "multipart/related"}, content)
	return result, err
}

// censor keeps only the frames that secretsByFrame names, with those secrets masked, and the resources that are permitted.
// Chrome writes each frame's document and then its resources.
func censor(archive string, secretsByFrame map[string][]secret, permitted func(url string) bool) ([]byte, error) {
	message, err := mail.ReadMessage(strings.NewReader(archive))
	if err != nil {
		return nil, err
	}
	_, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	head, _, _ := strings.Cut(archive, "\r\n\r\n")
	out := bytes.NewBufferString(head + "\r\n\r\n\r\n")
	parts, isShown := multipart.NewReader(message.Body, params["boundary"]), false
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			out.WriteString("--" + params["boundary"] + "--\r\n")
			return out.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
		var secrets []secret
		if id, isFrame := strings.CutPrefix(part.Header.Get("Content-ID"), "<frame-"); isFrame {
			id, _, _ = strings.Cut(id, "@")
			secrets, isShown = secretsByFrame[id]
		}
		if !isShown || !permitted(part.Header.Get("Content-Location")) {
			continue
		}
		out.WriteString("--" + params["boundary"] + "\r\n")
		for _, name := range []string{"Content-Type", "Content-ID", "Content-Transfer-Encoding", "Content-Location"} {
			if value := part.Header.Get(name); value != "" {
				out.WriteString(name + ": " + value + "\r\n")
			}
		}
		out.WriteString("\r\n")
		if err := copyMasked(out, part, secrets); err != nil {
			return nil, err
		}
		out.WriteString("\r\n")
	}
}

// copyMasked masks the attribute values and texts that are secrets, in a quoted-printable document.
func copyMasked(to io.Writer, document io.Reader, secrets []secret) error {
	if len(secrets) == 0 {
		_, err := io.Copy(to, document)
		return err
	}
	markup, err := io.ReadAll(quotedprintable.NewReader(document))
	if err != nil {
		return err
	}
	var pairs []string
	inText := []string{"&", "&amp;", "\u00a0", "&nbsp;", "<", "&lt;", ">", "&gt;"}
	// Chrome began to escape angle brackets in attributes only lately.
	inAttribute := [][]string{slices.Concat(inText, []string{`"`, "&quot;"}), slices.Concat(inText[:4], []string{`"`, "&quot;"})}
	for _, each := range secrets {
		if each.Attribute == "" {
			pairs = append(pairs, ">"+strings.NewReplacer(inText...).Replace(each.Value)+"</textarea>", ">"+maskedValue+"</textarea>")
			continue
		}
		for _, escapes := range inAttribute {
			pairs = append(pairs, each.Attribute+`="`+strings.NewReplacer(escapes...).Replace(each.Value)+`"`, each.Attribute+`="`+maskedValue+`"`)
		}
	}
	encoder := quotedprintable.NewWriter(to)
	if _, err := strings.NewReplacer(pairs...).WriteString(encoder, strings.ReplaceAll(string(markup), "\r\n", "\n")); err != nil {
		return err
	}
	return encoder.Close()
}

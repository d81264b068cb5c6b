package layouts

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// A file may open with a declaration, comments and a root element.
const prologue = `(?is)^\s*(<[^<>]*>\s*){0,4}`

var (
	opensDocument = regexp.MustCompile(prologue + `<doc[\s>].*<docno>`)
	opensTopic    = regexp.MustCompile(prologue + `<(top|topic)[\s>]`)
	topicNumber   = regexp.MustCompile(`(?i)^[^>]*\bnumber\s*=\s*["']?([^"'\s>]*)`)
	topicLabel    = regexp.MustCompile(`(?i)^(number|topic|description):\s*`)
)

func isTRECDocuments(s sample) bool { return opensDocument.MatchString(s.head) }

// readTRECDocuments takes a document's <TEXT>, or if it has none, all but its number, title and header.
func readTRECDocuments(r *reading) error {
	r.Form = "TREC's markup"
	return r.elements([]string{"doc"}, func(line int, doc markup) error {
		document := Document{Line: line, ID: plainText(doc.cut("docno")), URL: plainText(doc.cut("url"))}
		if document.ID == "" {
			return errors.New("the document has no <DOCNO>")
		}
		if header := strings.Fields(doc.cut("dochdr")); len(header) > 0 { // Web crawls open it with the URL.
			document.URL = header[0]
		}
		for _, tag := range []string{"headline", "title", "ti", "head", "hl", "doctitle"} {
			if document.Title == "" {
				document.Title = plainText(doc.cut(tag))
			}
		}
		text := doc.cut("text")
		if text == "" {
			text = doc.text[strings.IndexByte(doc.text, '>')+1:]
		}
		document.Text = plainText(text)
		return r.document(document)
	})
}

func isTRECTopics(s sample) bool { return opensTopic.MatchString(s.head) }

// readTRECTopics takes a topic's title as the query. The Web and COVID tracks call it <query>.
func readTRECTopics(r *reading) error {
	r.Form = "TREC's topics; a title is the query"
	field := func(topic markup, tag string) string {
		return topicLabel.ReplaceAllString(plainText(topic.after(tag)), "")
	}
	return r.elements([]string{"top", "topic"}, func(line int, topic markup) error {
		id := field(topic, "num")
		if attribute := topicNumber.FindStringSubmatch(topic.text); attribute != nil {
			id = attribute[1]
		}
		if id == "" {
			return errors.New("the topic has no <num>")
		}
		return r.query(Query{ID: withoutPadding(id), Text: cmp.Or(field(topic, "title"), field(topic, "query"), field(topic, "desc")), Line: line})
	})
}

// withoutPadding turns 051 into 51, which is how the qrels of TREC and SMART number it.
func withoutPadding(id string) string {
	if strings.Trim(id, "0123456789") != "" {
		return id
	}
	return cmp.Or(strings.TrimLeft(id, "0"), "0")
}

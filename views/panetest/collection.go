// Package panetest stands in for the engine in the tests of panes: a small collection, a fake model
// that the real search walks, and a loop that carries out intents.
package panetest

import (
	"fmt"
	"strings"

	"ddro/docid"
	"ddro/engine/corpus"
	"ddro/engine/search"
)

// Each line is a docid, a title, a text, and a query for each of train, dev and test.
const lines = `moons saturn titan|Titan|Titan is the largest moon of Saturn. Methane rains from its orange sky and fills lakes near the poles.|largest moon of saturn|which moon has lakes of methane|orange sky
moons saturn enceladus|Enceladus|Enceladus is a small icy moon of Saturn with geysers at its south pole.|saturn geysers|icy moon that sprays water|south pole geysers
moons saturn mimas|Mimas|Mimas is a moon of Saturn with one huge crater.|moon with a huge crater|looks like a space station|saturn crater
moons jupiter io|Io|Io is a moon of Jupiter with hundreds of volcanoes and lakes of lava.|jupiter volcanoes|moon with lakes of lava|yellow world
moons jupiter europa|Europa|Europa is an icy moon of Jupiter with an ocean beneath its crust.|ocean under ice|where might life hide|icy crust of jupiter
moons earth moon|The Moon|The Moon circles Earth each month and raises the tides.||what raises the tides|monthly circle
planets rocky mars|Mars|Mars is a red planet with the tallest volcano and two small moons.|red planet|tallest volcano|rusty deserts
planets rocky venus|Venus|Venus is the hottest planet, wrapped in clouds of acid.|hottest planet|evening star|acid clouds
planets giant saturn|Saturn|Saturn is a giant planet with bright rings of ice.|planet with rings|bright rings of ice|would float in a bath
planets giant jupiter|Jupiter|Jupiter is the largest planet, with a red storm wider than Earth.|largest planet|red storm|king of the gods
lakes africa victoria|Lake Victoria|Victoria is the largest of the lakes of Africa, and feeds the Nile.|largest lake in africa|what feeds the nile|kampala shore
lakes asia baikal|Lake Baikal|Baikal, in Siberia, is the deepest of all lakes.|deepest lake|freshwater seals|lakes of siberia
lakes asia biwa|琵琶湖 (Lake Biwa)|琵琶湖は日本最大の湖です。 Biwa is the largest lake of Japan.||largest lake of japan|日本最大の湖
cats roaring lion|Lion|The lion is a big cat of Africa that lives in prides.|cat that lives in prides|king of the jungle|big cat of africa
cats roaring tiger|Tiger|The tiger is the largest cat, orange with black stripes.|largest cat|orange with stripes|bengal hunter
cats purring cheetah|Cheetah|The cheetah is the fastest cat of Africa.|fastest cat|spotted sprinter|fastest in africa
cats purring puma|Puma|The puma is a big cat of the Americas.|cat of the americas|mountain lion|big american cat
cats purring puma|Cougar|Cougar is another name for the puma.||another name for the puma|cougar
bells|Bell ` + "\x1b[31mred\x1b]0;owned\a|A text with an escape \x1b[2J code and a bell \a in it.||escape \x1b[2J code|bell"

// Collection makes the documents, their queries and their docids. The puma and the cougar share one,
// and Saturn is related to Titan's queries.
func Collection() (*corpus.Corpus, *search.Index) {
	var docs []corpus.Document
	var docids []string
	splits := map[string][]corpus.Query{}
	for i, line := range strings.Split(lines, "\n") {
		f := strings.Split(line, "|")
		id := fmt.Sprintf("d%02d", i)
		docs = append(docs, corpus.Document{ID: id, Title: f[1], Text: f[2], URL: "https://example.org/" + strings.ReplaceAll(f[0], " ", "-")})
		docids = append(docids, f[0]+" example org")
		judgments := []corpus.Judgment{{Doc: i, Grade: 2}}
		if i == 0 {
			judgments = append(judgments, corpus.Judgment{Doc: 8, Grade: 1})
		}
		for s, split := range []string{corpus.Train, corpus.Dev, corpus.Test} {
			if f[3+s] != "" {
				splits[split] = append(splits[split], corpus.Query{ID: split + "-" + id, Text: f[3+s], Judgments: judgments})
			}
		}
	}
	c := must(corpus.New(docs, splits))
	return c, Index(c, docids)
}

// Index gives each document a docid of its words, with an end token.
func Index(c *corpus.Corpus, docids []string) *search.Index {
	const end = 1
	pieces, numbers := []string{"", ""}, map[string]int32{}
	ids, tokens := make([]string, c.Len()), make([][]int32, c.Len())
	for i := range ids {
		for _, word := range strings.Fields(docids[i]) {
			if numbers[word] == 0 {
				numbers[word], pieces = int32(len(pieces)), append(pieces, " "+word)
			}
			tokens[i] = append(tokens[i], numbers[word])
		}
		ids[i], tokens[i] = c.ID(i), append(tokens[i], end)
	}
	table := must(docid.NewTable(ids, tokens))
	return &search.Index{Table: table, Trie: must(docid.NewTrie(table)), Title: c.Title, Piece: func(token int32) string { return pieces[token] }}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

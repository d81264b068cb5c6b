// Package config holds a workspace's settings: ddro.toml, the presets beneath it and the
// overrides above it.
package config

import "ddro/engine/analysis"

// Config is every setting. The tags are the single source of each setting's comment in ddro.toml,
// its row in the docs, its check, and its part in the identity of runs:
//
//   - help explains it.
//   - one lists the allowed words, and or names any other text that is allowed. min, above and max bound a number.
//   - shapes lists the [Product]s that must be made again when it changes, or says "nothing".
//     "docids:pq,tu" limits it to docids of those kinds, and "ddro:dense" to runs whose teacher or
//     negatives use that system. A setting without the tag has its section's.
//   - path says that it may name a "file" or a "model" folder, whose content then shapes them too.
//
// A new setting also needs its value in each of assets/presets, and in
// engine/internal/migrate/format1/added.toml the value under which older workspaces work as they did.
type Config struct {
	Preset    string `toml:"preset" shapes:"nothing" one:"tiny small paper demo" help:"The preset that supplies any setting left out of this file."`
	Seed      int    `toml:"seed" shapes:"docids:pq,rq,cluster sft ddro" min:"0" help:"All randomness in training derives from this."`
	Language  string `toml:"language" shapes:"docids sft ddro" one:"english none arabic danish dutch finnish french german hungarian irish italian norwegian portuguese romanian russian spanish swedish tamil turkish" help:"The Snowball stemmer of BM25, terms and a model from scratch. Thai, Chinese, Japanese and Korean need no setting."`
	Device    string `toml:"device" shapes:"nothing" one:"auto cpu cuda" help:"auto takes CUDA when libtorch has it, else the CPU; it refuses to train beside a broken CUDA."`
	Threads   int    `toml:"threads" shapes:"nothing" min:"0" max:"1024" help:"CPU threads for tensor work; 0 takes every core, or an equal share where there are several processes."`
	Precision string `toml:"precision" shapes:"nothing" one:"auto fp32 bf16" help:"Of the matrix products; weights are kept in fp32. auto takes bf16 where the hardware has it."`

	Data    Data    `toml:"data" shapes:"nothing"`
	Docid   Docid   `toml:"docid" shapes:"docids"`
	Model   Model   `toml:"model" shapes:"sft"`
	Pseudo  Pseudo  `toml:"pseudo" shapes:"sft control"`
	SFT     SFT     `toml:"sft" shapes:"sft control"`
	DDRO    DDRO    `toml:"ddro" shapes:"ddro"`
	Control Control `toml:"control" shapes:"control"`
	Train   Train   `toml:"train" shapes:"nothing"`
	Search  Search  `toml:"search" shapes:"nothing"`
	BM25    BM25    `toml:"bm25" shapes:"ddro"`
	Dense   Dense   `toml:"dense" shapes:"ddro:dense"`
	Rerank  Rerank  `toml:"rerank" shapes:"ddro:rerank"`
	TUI     TUI     `toml:"tui" shapes:"nothing"`
	Slurm   Slurm   `toml:"slurm" shapes:"nothing"`
}

// Data says where the collection is. Relative paths start at the workspace.
type Data struct {
	Path    string `toml:"path" help:"The collection's folder or corpus file; empty for the built-in demo corpus."`
	Queries string `toml:"queries" help:"A queries file, where it is not found in the folder."`
	Qrels   string `toml:"qrels" help:"A qrels file or folder, where it is not found in the folder."`
	Resplit bool   `toml:"resplit" help:"Split a lone qrels file into train, dev and test even if it is named for dev or test."`

	Encoding    string `toml:"encoding" help:"Of the collection's text files, such as windows-1252 or shift_jis. A byte-order mark overrules it."`
	IDColumn    string `toml:"id_column" help:"The column of documents' ids, by heading or by number from 1; empty looks for the usual names."`
	TitleColumn string `toml:"title_column" help:"The column of their titles, likewise."`
	URLColumn   string `toml:"url_column" help:"The column of their URLs, likewise."`
	TextColumn  string `toml:"text_column" help:"The column of their texts, likewise."`
	QueryColumn string `toml:"query_column" help:"A column of queries, each answered by the document in its row."`
	VerbatimIDs bool   `toml:"verbatim_ids" help:"Keep ids such as 101.0 as they are written, and do not read them as 101."`

	WholePhrases bool `toml:"whole_phrases" help:"Where dev or test is sampled from the text, cut it at spaces only, even in Thai, Chinese and Japanese."`
}

// Docid says how documents are named.
type Docid struct {
	Kind       string `toml:"kind" one:"tu branch cluster atomic pq rq" help:"tu spells the title and URL; branch gives each branch of their trie a token; cluster is hierarchical k-means; atomic is one token a document; pq quantises the parts of an embedding, and rq its residuals."`
	Unique     bool   `toml:"unique" help:"tu, pq, rq: give documents that share a docid an ending that tells them apart."`
	MaxTokens  int    `toml:"max_tokens" shapes:"docids:tu" min:"2" max:"256" help:"tu: the longest docid, EOS included."`
	Parts      int    `toml:"parts" shapes:"docids:pq,rq" min:"1" max:"128" help:"pq: M, the parts that an embedding is cut into; it must divide the embedding's width. rq: the levels."`
	Codes      int    `toml:"codes" shapes:"docids:pq,rq,cluster" min:"2" max:"4096" help:"pq, rq: K, the clusters in each part or level. cluster: the most children of a node."`
	Encoder    string `toml:"encoder" shapes:"docids:pq,rq,cluster" path:"model" help:"pq, rq, cluster: the BERT or T5 that embeds documents, as a hub name or folder; if empty, pq and rq train a TU run first and take its encoder, and cluster goes by words."`
	Embeddings string `toml:"embeddings" shapes:"docids:pq,rq,cluster" path:"file" help:"pq, rq, cluster: a file of embeddings (.npy, or [id]<TAB>f,f,...) to use in place of an encoder."`
}

// Model says which T5 is trained and how it scores a docid.
type Model struct {
	Base          string  `toml:"base" shapes:"docids" path:"model" help:"A pretrained T5, as a hub name or folder; empty builds one from scratch with the shape below."`
	Scoring       string  `toml:"scoring" one:"trie vocabulary" help:"A token's softmax is over the trie node's children, or over the whole vocabulary as in the paper."`
	OutputScaling string  `toml:"output_scaling" one:"auto on off" help:"Scale the decoder's output by d_model^-1/2; auto follows the checkpoint's config."`
	Dropout       float64 `toml:"dropout" shapes:"sft control" min:"0" max:"0.9" help:"During SFT and the control; the preference stage has none."`
	InputTokens   int     `toml:"input_tokens" min:"2" max:"2048" help:"The longest query, EOS included; the rest is cut."`
	Start         string  `toml:"start" shapes:"docids" one:"content text random" help:"From scratch: content starts from weights that are fitted to the words of the documents and training queries; text, to the documents' alone."`
	Smoothing     float64 `toml:"smoothing" min:"0" max:"2" help:"From the content: the share of its neighbours' words that a document starts with. It helps where a query has many answers."`
	Encoder       string  `toml:"encoder" shapes:"docids" path:"model" help:"From the content: a sentence encoder, as a hub name or folder, whose vectors of the words and documents the model also starts from; empty for none."`
	EncoderWidth  int     `toml:"encoder_width" min:"0" max:"4096" help:"The part of the width that model.encoder's vectors take; half of it at most."`
	EncoderWords  int     `toml:"encoder_words" shapes:"docids" min:"0" max:"1000000" help:"This many of model.encoder's commonest words join the vocabulary."`
	Trains        string  `toml:"trains" shapes:"sft ddro" one:"all embeddings" help:"The weights that learn, in every stage. A start from the content knows its training queries, and other weights would only learn to lean on that."`
	Width         int     `toml:"width" min:"4" max:"4096" help:"From scratch: d_model."`
	Heads         int     `toml:"heads" min:"1" max:"128" help:"From scratch: attention heads; they must divide the width."`
	FeedForward   int     `toml:"feed_forward" min:"1" max:"65536" help:"From scratch: d_ff."`
	Layers        int     `toml:"layers" min:"1" max:"48" help:"From scratch: layers in the encoder, and in the decoder."`
	Words         int     `toml:"words" shapes:"docids" min:"100" max:"1000000" help:"From scratch: the most corpus words in the vocabulary; rarer ones are spelt in pieces."`
}

// Pseudo says where pseudo-queries come from.
type Pseudo struct {
	PerDocument int    `toml:"per_document" min:"0" max:"10000" help:"Pseudo-queries a document. Those sampled from the text are fresh in every epoch."`
	Generator   string `toml:"generator" path:"model" help:"A DocT5Query model, as a hub name or folder; empty samples words from the text."`
	Prompt      string `toml:"prompt" help:"Text put before the document for the generator."`
	TopK        int    `toml:"top_k" min:"1" max:"1000" help:"The generator samples among this many tokens."`
	File        string `toml:"file" path:"file" help:"A file of ready pseudo-queries, to use in place of a generator."`
}

// SFT is supervised fine-tuning, which gives the reference policy.
type SFT struct {
	Order                 string  `toml:"order" one:"staged mixed" help:"staged runs indexing, pseudo-queries and real queries in turn; mixed shuffles them together."`
	IndexingEpochs        int     `toml:"indexing_epochs" min:"0" max:"10000" help:"Passes over passages, tf-idf terms and docids."`
	PseudoEpochs          int     `toml:"pseudo_epochs" min:"0" max:"10000" help:"Passes over pseudo-queries."`
	QueryEpochs           int     `toml:"query_epochs" min:"0" max:"10000" help:"Passes over the training queries."`
	Passages              int     `toml:"passages" min:"0" max:"1000" help:"The most passages a document."`
	PassageTokens         int     `toml:"passage_tokens" min:"8" max:"2048" help:"The length of an indexing input, EOS included."`
	Batch                 int     `toml:"batch" min:"1" max:"65536" help:"Examples a step."`
	Steps                 int     `toml:"steps" min:"0" help:"A budget: take at most this many steps in each stage; 0 leaves it to the epochs."`
	LearningRate          float64 `toml:"learning_rate" shapes:"sft ddro" above:"0" max:"1" help:"AdamW's peak rate; it decays linearly to zero in each stage."`
	EmbeddingLearningRate float64 `toml:"embedding_learning_rate" shapes:"sft ddro" min:"0" max:"1" help:"The input embeddings' own peak rate; 0 uses learning_rate. Later stages keep the ratio of the two."`
	Warmup                int     `toml:"warmup" min:"0" help:"Steps of linear warm-up."`
	WeightDecay           float64 `toml:"weight_decay" shapes:"sft ddro" min:"0" max:"1" help:"AdamW's decay."`
	Epsilon               float64 `toml:"epsilon" shapes:"sft ddro" above:"0" max:"1" help:"AdamW's epsilon, in every stage. A large one keeps a word that is met once from moving as far as any."`
	Clip                  float64 `toml:"clip" min:"0" help:"The largest gradient norm; 0 does not clip."`
	Masking               float64 `toml:"masking" min:"0" max:"0.9" help:"The share of input tokens dropped at random, in SFT and the control."`
}

// DDRO is the preference stage.
type DDRO struct {
	Beta           float64 `toml:"beta" above:"0" max:"100" help:"How strongly the policy is held to the reference."`
	Objective      string  `toml:"objective" one:"pairwise softmax lambda soft residual" help:"pairwise is the paper's loss; softmax and lambda are listwise; soft learns the teacher's preferences, and residual what the teacher gets wrong."`
	Anchor         float64 `toml:"anchor" min:"0" max:"100" help:"The weight of a term that keeps up the relevant docid's probability."`
	Reference      string  `toml:"reference" help:"An imported run to start from, in place of SFT."`
	Negatives      int     `toml:"negatives" min:"1" max:"256" help:"Negatives a query."`
	NegativesFrom  string  `toml:"negatives_from" one:"reference bm25 beam random triples" or:"any system" help:"Samples of the reference, drawn afresh at every step; bands of the ranking of bm25, as in the paper, or of another system such as dense; the top of the reference's beam; the corpus at random; or triples: those of the file ddro.triples, or else of the collection."`
	Triples        string  `toml:"triples" path:"file" help:"A file of qid<TAB>relevant<TAB>negative."`
	Teacher        string  `toml:"teacher" path:"file" help:"Whose rankings the stage learns from: a system such as terms or rerank:dense, or a TREC run file over what ddro queries prints; empty for none."`
	TeacherQueries int     `toml:"teacher_queries" min:"0" max:"10000" help:"The teacher's pseudo-queries a document."`
	Masking        float64 `toml:"masking" min:"0" max:"0.9" help:"With negatives from the reference: the share of a query's words dropped afresh, here and in the control."`
	HoldLengths    bool    `toml:"hold_lengths" help:"From the content: a word's vector may turn and not grow. It helps where documents far outnumber the width."`
	PairFilter     float64 `toml:"pair_filter" min:"0" help:"Unless negatives come from the reference: keep only pairs that it separates by fewer nats than this; 0 keeps all."`
	Batch          int     `toml:"batch" min:"1" max:"65536" help:"Pairs a step; a query's pairs stay together."`
	Epochs         int     `toml:"epochs" min:"1" max:"10000" help:"Passes over the pairs."`
	Steps          int     `toml:"steps" min:"0" help:"A budget: take exactly this many steps; 0 leaves it to epochs."`
	LearningRate   float64 `toml:"learning_rate" above:"0" max:"1" help:"AdamW's peak rate; it decays along a cosine."`
	Warmup         int     `toml:"warmup" min:"0" help:"Steps of linear warm-up."`
	Clip           float64 `toml:"clip" min:"0" help:"The largest gradient norm; 0 does not clip."`
	Patience       int     `toml:"patience" min:"0" help:"Stop after this many dev checks without a lower dev loss; 0 never stops early."`
	DevQueries     int     `toml:"dev_queries" min:"0" help:"A budget: check on a fixed sample of this many dev queries; 0 uses train.dev_queries."`
}

// Control is SFT continued for as many steps as the DDRO run.
type Control struct {
	LearningRate float64 `toml:"learning_rate" above:"0" max:"1" help:"AdamW's peak rate; it decays linearly to zero."`
}

// Train holds what every stage of training shares.
type Train struct {
	DevChecks         int `toml:"dev_checks" shapes:"sft ddro" min:"1" max:"10000" help:"Times that a run is scored on dev; the best checkpoint is kept."`
	DevQueries        int `toml:"dev_queries" shapes:"sft ddro" min:"0" help:"Score on a fixed sample of this many dev queries; 0 uses all."`
	DevBeams          int `toml:"dev_beams" shapes:"sft ddro" min:"1" max:"1000" help:"The beam width of those checks."`
	MicroBatch        int `toml:"micro_batch" min:"0" help:"Accumulate gradients over at most this many queries at once, to save memory; 0 takes the whole batch."`
	CheckpointSeconds int `toml:"checkpoint_seconds" min:"1" help:"Save a state to resume from this often."`
}

// Search is constrained beam search.
type Search struct {
	Beams         Beams   `toml:"beams" help:"The beam width, 1 to 1000, or \"exact\" for best-first search."`
	LengthPenalty float64 `toml:"length_penalty" shapes:"sft ddro" min:"0" max:"4" help:"A finished score is divided by the docid's length to this power, in dev checks too."`
	Precision     string  `toml:"precision" one:"auto int8" help:"auto follows precision. int8 rounds a model's weights as it is loaded, for faster search on an x86 CPU; dev checks do not use it."`
}

// BM25 is the baseline, and the source of hard negatives.
type BM25 struct {
	K1   float64 `toml:"k1" min:"0" max:"100" help:"Term-frequency saturation."`
	B    float64 `toml:"b" min:"0" max:"1" help:"Length normalisation."`
	Stem bool    `toml:"stem" shapes:"sft ddro" help:"Stem words, as language says."`
}

// Dense is the system of that name.
type Dense struct {
	Encoder string `toml:"encoder" path:"model" help:"The BERT or T5 that embeds queries and documents, as a hub name or folder. It is fetched when dense is first used."`
}

// Rerank is the systems named rerank:A.
type Rerank struct {
	Model string `toml:"model" path:"model" help:"The cross-encoder, as a hub name or folder. It is fetched when it is first used."`
	Depth int    `toml:"depth" min:"1" max:"1000" help:"How many of the first system's documents it reorders."`
}

// TUI is the terminal app's own process.
type TUI struct {
	Threads int    `toml:"threads" min:"0" max:"1024" help:"The most CPU threads that the TUI searches with, as on a shared login node; 0 uses threads."`
	Light   bool   `toml:"light" help:"Use the colours for a light background even where the terminal does not report one, as under tmux."`
	Slices  string `toml:"slices" help:"A file of qid<TAB>label; Compare shows a slice of the queries for each label."`
}

// Slurm is what train --slurm and tune --slurm ask for, for each run.
type Slurm struct {
	Partition    string `toml:"partition" help:"Empty takes the cluster's default."`
	GPUs         int    `toml:"gpus" min:"0" max:"16" help:"GPUs on each node, with a process for each; 0 asks for none, and for one process a node."`
	Nodes        int    `toml:"nodes" min:"1" max:"64" help:"Nodes that share one run."`
	CPUs         int    `toml:"cpus" min:"0" max:"1024" help:"For each process; 0 takes the cluster's default."`
	Time         string `toml:"time" help:"The time limit, as sbatch spells it: 90, 4:00:00 or 2-00:00. A job that reaches it saves, and is requeued."`
	GraceSeconds int    `toml:"grace_seconds" min:"0" max:"65535" help:"A job starts saving this long before its time limit; 0 means 120."`
	Parallel     int    `toml:"parallel" min:"0" help:"The most trials of a job array that run at once; 0 leaves it to Slurm."`
	Options      string `toml:"options" help:"More sbatch options, as on an #SBATCH line: --account=ir --mem=32G."`
}

// Stemmer is that of BM25, terms and the start from the content. It is empty if they are not to stem.
func (c Config) Stemmer() analysis.Stemmer {
	if !c.BM25.Stem || c.Language == "none" {
		return ""
	}
	return analysis.Stemmer(c.Language)
}

// FromContent reports whether the model starts from weights that are fitted to the collection.
func (m Model) FromContent() bool { return m.Base == "" && m.Start != "random" }

// EmbeddingsOnly reports whether all other weights are held still.
func (m Model) EmbeddingsOnly() bool { return m.Trains == "embeddings" }

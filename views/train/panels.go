package train

import (
	"slices"

	"ddro/engine/run"
	"ddro/views"
)

// panel is one chart of the pane. Its title is also its box's ID.
type panel struct {
	title      string
	series     []series
	dev        bool // checked now and then, and never smoothed
	exact      bool // logged at every step, but not noisy
	fraction   bool // between 0 and 1
	preference bool // only DDRO has it
}

// series is one curve of a run. Where a panel has two, the signs tell them apart.
type series struct{ name, label, sign string }

// panels are the charts, the most telling first.
var panels = []panel{
	{title: "Loss", series: []series{{name: run.Loss}}},
	{title: "Dev MRR@10", series: []series{{name: run.DevMRR}}, dev: true, fraction: true},
	{title: "Reward", series: []series{{run.RelevantReward, "relevant", "+"}, {run.NegativeReward, "negative", "×"}}, preference: true},
	{title: "Log-prob", series: []series{{run.RelevantLogProb, "relevant", "+"}, {run.NegativeLogProb, "negative", "×"}}, preference: true},
	{title: "Margin", series: []series{{name: run.Margin}}, preference: true},
	{title: "Accuracy", series: []series{{run.RewardAccuracy, "reward", "+"}, {run.RankingAccuracy, "ranking", "×"}}, fraction: true, preference: true},
	{title: "Dev recall", series: []series{{run.DevR1, "@1", "+"}, {run.DevR10, "@10", "×"}}, dev: true, fraction: true},
	{title: "Drift (KL)", series: []series{{name: run.DevKL}}, dev: true, preference: true},
	{title: "Gradient norm", series: []series{{name: run.GradientNorm}}},
	{title: "Learning rate", series: []series{{name: run.LearningRate}}, exact: true},
	{title: "Dev nDCG@10", series: []series{{name: run.DevNDCG}}, dev: true, fraction: true},
	{title: "Dev loss", series: []series{{name: run.DevLoss}}, dev: true},
	{title: "Examples a second", series: []series{{name: run.Speed}}},
	{title: "Memory (MB)", series: []series{{name: run.Memory}}, exact: true},
	{title: "GPU memory (MB)", series: []series{{name: run.GPUMemory}}, exact: true},
}

func panelNamed(title string) panel {
	return panels[max(slices.IndexFunc(panels, func(p panel) bool { return p.title == title }), 0)]
}

// suits reports whether a run has the panel's curve, or has not yet had the time to log it.
func (p panel) suits(r views.Run) bool {
	name := p.series[0].name
	if (name == run.Memory || name == run.GPUMemory) && name != memoryOf(r) {
		return false
	}
	if len(r.Series[name]) > 0 {
		return true
	}
	witness := run.Loss
	if p.dev {
		witness = run.DevMRR
	}
	return len(r.Series[witness]) == 0 && (!p.preference || r.Run.Kind == run.DDRO)
}

// memoryOf names the memory that bounds a run: its GPU's, or else the host's.
func memoryOf(r views.Run) string {
	if len(r.Series[run.GPUMemory]) > 0 {
		return run.GPUMemory
	}
	return run.Memory
}

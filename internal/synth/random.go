package synth

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
)

// random adds the distributions that the generators need.
type random struct{ *rand.Rand }

// newRandom returns the stream of a seed that has the given purpose and index.
func newRandom(seed uint64, purpose string, index int) random {
	h := fnv.New64a()
	h.Write([]byte(purpose))
	mixer := rand.NewPCG(seed, h.Sum64()+uint64(index))
	return random{rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))}
}

func (r random) chance(p float64) bool { return r.Float64() < p }

func (r random) normal(mean, deviation float64) float64 { return mean + deviation*r.NormFloat64() }

// count returns a normal value rounded and clamped into [low, high].
func (r random) count(mean, deviation float64, low, high int) int {
	return min(max(int(math.Round(r.normal(mean, deviation))), low), high)
}

// length returns a roughly geometric value of at least 1.
func (r random) length(mean float64) int { return 1 + int(r.ExpFloat64()*max(mean-0.5, 0)) }

// logUniform returns a value in [low, high) whose logarithm is uniform.
func (r random) logUniform(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }

// binomial approximates the successes in n trials: by a Poisson distribution
// when few are expected, else by a normal one.
func (r random) binomial(n int, p float64) int {
	mean := float64(n) * p
	if mean > 4 || p > 0.2 {
		return r.count(mean, math.Sqrt(mean*(1-p)), 0, n)
	}
	k := 0
	for sum := r.ExpFloat64(); sum < mean && k < n; sum += r.ExpFloat64() {
		k++
	}
	return k
}

// pick returns one of choices, the earlier ones more often.
func (r random) pick(choices ...string) string {
	u := r.Float64()
	return choices[int(u*u*float64(len(choices)))]
}

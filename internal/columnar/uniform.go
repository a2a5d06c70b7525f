package columnar

// Stride is how many codes [Uniform] looks at.
const Stride = 64

// Uniform reports whether codes begins with a stride of equal ones, as the genotypes of a cohort mostly do.
// It is far faster than a loop, since arrays are compared many elements at a time.
func Uniform(codes []int32) bool {
	return len(codes) >= Stride && *(*[Stride - 1]int32)(codes) == *(*[Stride - 1]int32)(codes[1:])
}

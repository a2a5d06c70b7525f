package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// describeSetup lists the hardware, the versions and the settings of a run.
func describeSetup(r *rig) (string, error) {
	versions := []string{runtime.Version()}
	for _, tool := range []string{"bcftools", "tabix"} {
		output, err := r.output(cmd(tool, "--version"))
		if err != nil {
			return "", err
		}
		first, _, _ := strings.Cut(output, "\n")
		versions = append(versions, first)
	}
	if commit, err := r.output(cmd("git", "describe", "--always", "--dirty")); err == nil {
		versions = append(versions, "vcf2pq "+commit)
	}
	return fmt.Sprintf("- Hardware: %s\n- Versions: %s\n"+
		"- Seed %d, scale %g. Median wall time of the whole process over at least %d interleaved runs, warm cache.\n",
		describeHardware(r), strings.Join(versions, ", "), r.seed, r.scale, r.runs), nil
}

// describeHardware leaves out whatever the system does not tell.
func describeHardware(r *rig) string {
	processor := procValue("/proc/cpuinfo", "model name")
	memory, unit := strings.TrimSuffix(procValue("/proc/meminfo", "MemTotal"), " kB"), 1024.0
	if runtime.GOOS == "darwin" {
		processor, _ = r.output(cmd("sysctl", "-n", "machdep.cpu.brand_string"))
		memory, _ = r.output(cmd("sysctl", "-n", "hw.memsize"))
		unit = 1
	}
	facts := []string{fmt.Sprintf("%d cores", runtime.NumCPU())}
	if processor != "" {
		facts = append(facts, processor)
	}
	if n, err := strconv.ParseFloat(memory, 64); err == nil {
		facts = append(facts, fmt.Sprintf("%.0f GiB", n*unit/(1<<30)))
	}
	return strings.Join(append(facts, runtime.GOOS+"/"+runtime.GOARCH), ", ")
}

func procValue(path, key string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

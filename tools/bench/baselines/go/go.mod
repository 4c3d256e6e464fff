module baselines

go 1.25

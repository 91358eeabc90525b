"""One module for each experiment, with `run(trial)`. Each also has a line in `experiments.table`."""

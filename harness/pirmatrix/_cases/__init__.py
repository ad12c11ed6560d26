"""What there is to run. Each case maker turns what users write into jobs, and a job into a case."""

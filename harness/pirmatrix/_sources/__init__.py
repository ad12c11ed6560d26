"""What there is to run. Each source turns what users write into jobs, and a job into a case."""

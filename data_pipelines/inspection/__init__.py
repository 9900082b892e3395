"""From a folder of CFD results to a draft of its data-set YAML."""

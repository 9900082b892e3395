"""Comparisons of many runs, each described by a YAML file in conf/study/."""

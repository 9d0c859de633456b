kstrobe-diff(1)

# NAME

kstrobe-diff - compare two profiles

# SYNOPSIS

*kstrobe diff* [_OPTION_]... [_BEFORE_ _AFTER_]

# DESCRIPTION

Compares two captures or files of folded stacks, each as shares of its own
total. The defaults are _kstrobe.data.old_ and _kstrobe.data_. It prints the
functions that changed most. In an SVG, red has grown and blue has shrunk. Both
profiles must measure the same thing; *-e* chooses one event of several.
If one of the files is folded stacks, *-e* applies to the other alone.

It takes *--rows*, the filters and the naming options of *kstrobe-report*(1),
and the output options of *kstrobe-record*(1).

# EXAMPLES

```
kstrobe diff old.kstrobe new.kstrobe -o change.svg
kstrobe diff old.folded new.kstrobe -e cpu-clock
```

# SEE ALSO

*kstrobe*(1)

"""One class for each kind of slot, which turns a caller's value into its bytes or refuses it.

`abidsl bind` gives a Python file the declarations that its kernels need, whole and unchanged. So
these modules, and those that they use, import names and not modules of the package, and no two of
them declare the same name.
"""

"""From kernel code to LLVM's assembly language. docs/kernel-language.md has the subset of Python.

The compiler runs a function's syntax tree as an interpreter would. What is known already, it works
out. For the rest it writes instructions, and goes on with the `Value` that they will give.

    values, code        what an expression can be, and the instructions of one function
    arithmetic, memory  the meaning of operators, and of tiles and arrays
    gathers             arrays that lanes of 32 bits index
    primitives          the functions that are not compiled from their source
    frame, source       a function that is being translated, and where its tree comes from
    expressions, statements, calls      the walk through the tree
    guards, builtin     checks on a user's indices, and the way in from Python
    units               the things that get compiled: models, fused models and entry points

The package's own functions are specialised to a vehicle; a user's are guarded instead.
Nothing here needs llvmlite. kernel/native.py turns the text into machine code, and keeps that.
"""

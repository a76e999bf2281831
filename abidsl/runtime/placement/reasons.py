"""Why a kernel is refused, where no rule of its target says why. Every language gives these."""

NO_RULE = "no rule of the target matches it"
NO_LEGAL_INTEGER = "the target has no integer that is wide enough"
COMPANION_SIZE = "its size is not the one that the runtime writes"
NOT_A_NUMBER = (
    "an implicit parameter must be a pointer, an integer of up to 64 bits, or a supplied float"
)
BAD_ALIGN = "its slot's alignment is not a power of two"
PAST_LIMIT = "it takes the arguments past the limit of"
"""The start of a reason."""
READ_ELSEWHERE = "the back end reads it from elsewhere than its slot; pass it first"
BAD_SIZE = "the attribute that gives the size of the implicit arguments is not a decimal number"

# Where the caller gives types.
NEEDS_CPU = (
    "an offset or size depends on the processor; name a known one with --cpu, or cpu in code"
)
UNKNOWN_FACT = "a stated fact is none of the target's"

# Where the caller states facts.
BAD_SHAPE = "its class, size or alignment is missing or impossible"
BAD_BITS = "an integer or a float needs its `bits`, and other types have none"
UNKNOWN_CPU = "the kernel's `cpu` is missing or unknown"
NO_SUCH_PARAMETER = "the kernel has no such parameter"
NO_ROOM = "there is too little room for the arguments"

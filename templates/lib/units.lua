-- The sizes in bytes in which GPUs move memory.
return {
    WORD = 4, -- a register, and a bank of local memory
    CHUNK = 16, -- a thread's widest access
    SECTOR = 32, -- the least that is read or written
    LINE = 128, -- of the caches
}

$ local T, stage = gemm.sum_type.c, ("%s_tiles[%s]"):format(operand.name, arrived % 2)
$ if operand.is_k_major then
const ${T}4 values = ${widened};
$ for i = 0, 3 do
((local ${T} *)${stage}[${run * 4 + i}])[${row}] = values.s${i};
$ end
$ else
${stage}[${row}][${run}] = ${widened};
$ end

$ if gemm.stored_rows then
${each("i", layout.rows * 4 // pack.width)}
    ${each("j", layout.columns * 4)}
        $ local sums = text.times(pack.width, function(row) return ("((const %s *)acc[%s])[%s]"):format(gemm.sum_type.c, i * pack.width + row, j) end)
        const ${pack:c_type(gemm.sum_type)} sums = (${pack:c_type(gemm.sum_type)})(${text.join(sums, ", ")});
        ${store(pack, own_m + i * pack.width // 4 * layout.step_m + i * pack.width % 4, own_n + j // 4 * layout.step_n + j % 4, "sums")}
    ${close()}
${close()}
$ else
${each("i", layout.rows * 4)}
    ${each("j", layout.columns)}
        ${store(pack, own_m + i // 4 * layout.step_m + i % 4, own_n + j * layout.step_n, ("acc[%s][%s]"):format(i, j))}
    ${close()}
${close()}
$ end

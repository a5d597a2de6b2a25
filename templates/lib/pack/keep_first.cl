static inline ${T} ${name}(${T} value, ${is_long and "long" or "int"} count) {
    if (count >= ${width}) return value;
    const ${place}${width} places = (${place}${width})(${places});
    return places < (${place})(count < 0 ? 0 : count) ? value : (${T})0;
}

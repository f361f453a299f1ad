// Draws the nodes that richtext/printing.py makes of rich text.

// The Chinese fonts have one weight.
#let bold(body) = text(stroke: 0.025em, body)

#let token(node) = {
  let glyphs = node.text.clusters()
  if node.text in ("", "\u{2061}", "\u{2062}", "\u{2063}", "\u{2064}") { [] }
  else if glyphs.len() > 1 { math.op(node.text) }
  else if node.at("mathvariant", default: "") == "normal" { math.upright(symbol(node.text)) }
  else { [#symbol(node.text)] }
}

#let sign-of(node) = if type(node) == str { "" } else { node.at("text", default: "") }
#let is-line(node) = sign-of(node) in ("¯", "‾", "_", "\u{332}", "\u{305}")

#let over(node, base, mark) = {
  let sign = sign-of(node.parts.at(1))
  if is-line(node.parts.at(1)) { math.overline(base) }
  else if node.at("accent", default: "") == "true" and sign.codepoints().len() == 1 { math.accent(base, sign) }
  else { math.attach(math.limits(base), t: mark) }
}

#let draw(node) = {
  if type(node) == str { return [#node] }
  let (tag, parts) = (node.tag, ())
  for part in node.parts { parts.push(draw(part)) }
  let body = parts.sum(default: [])
  if tag == "p" { block(spacing: 0.75em, if parts == () { sym.zws } else { body }) }
  else if tag == "br" { linebreak() }
  else if tag == "strong" { bold(body) }
  else if tag == "em" { text(font: ("Libertinus Serif", "Noto Serif SC"), style: "italic", body) }
  else if tag == "u" { underline(offset: 0.2em, evade: false, body + sym.wj) }
  else if tag == "rt-wavy" { underline(offset: 0.2em, stroke: (dash: "densely-dashed"), body) }
  else if tag == "rt-dots" { underline(offset: 0.3em, stroke: (thickness: 0.16em, cap: "round", dash: (array: (0pt, 1em), phase: 0.5em)), body) }
  else if tag == "s" { strike(body) }
  else if tag == "sub" { sub(typographic: false, body) }
  else if tag == "sup" { super(typographic: false, body) }
  else if tag == "code" { text(font: ("DejaVu Sans Mono", "Noto Sans SC"), size: 0.85em, body) }
  else if tag == "pre" { block(fill: luma(244), inset: 0.5em, width: 100%, body) }
  else if tag == "ul" { list(..parts) }
  else if tag == "ol" { enum(start: calc.max(1, int(node.at("start", default: 1))), numbering: node.at("type", default: "1") + ".", ..parts) }
  else if tag == "table" { table(columns: node.columns, ..parts) }
  else if tag == "td" { table.cell(x: node.x, y: node.y, colspan: node.colspan, rowspan: node.rowspan, body) }
  else if tag == "img" { if "size" in node { box(image(node.src, width: node.size * 1mm)) } }
  else if tag == "math" { math.equation(block: "display" in node, body) }
  else if tag in ("mi", "mo") { token(node) }
  else if tag == "mrow" { math.lr(body) }
  else if tag == "mfrac" and "linethickness" in node { math.vec(delim: none, ..parts) }
  else if tag == "mfrac" { math.frac(..parts) }
  else if tag == "msqrt" { math.sqrt(body) }
  else if tag == "mroot" { math.root(..parts.rev()) }
  else if tag == "msub" { math.attach(math.scripts(parts.at(0)), b: parts.at(1)) }
  else if tag == "msup" { math.attach(math.scripts(parts.at(0)), t: parts.at(1)) }
  else if tag == "msubsup" { math.attach(math.scripts(parts.at(0)), b: parts.at(1), t: parts.at(2)) }
  else if tag == "munder" and is-line(node.parts.at(1)) { math.underline(parts.at(0)) }
  else if tag == "munder" { math.attach(math.limits(parts.at(0)), b: parts.at(1)) }
  else if tag == "munderover" { math.attach(math.limits(parts.at(0)), b: parts.at(1), t: parts.at(2)) }
  else if tag == "mover" { over(node, ..parts) }
  else if tag == "mtable" { math.mat(delim: none, ..parts) }
  else if tag == "mtr" { parts }
  else { body }
}

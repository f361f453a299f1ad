// Marked papers. marked.py describes the data.
#import "rich.typ": bold, draw

#let data = json("data.json")
#let red = rgb("#b3261e")
#let sans = text.with(font: "Noto Sans SC")

#set text(font: "Noto Serif SC", size: 10.5pt, lang: "zh", region: "cn")
#set par(leading: 0.75em, spacing: 0.75em)
#set table(stroke: 0.5pt)
#show math.equation: set text(font: ("New Computer Modern Math", "Noto Serif SC"))
#show heading: it => align(center, sans(size: 16pt, weight: "regular", it.body))

#let questions = data.questions.map(question => (
  above: {
    if question.heading != "" { block(above: 1.6em, sticky: true, sans(size: 12pt, question.heading)) }
    if question.instruction != "" { block(sticky: true, question.instruction) }
    if question.material != none { block(above: 1.2em, draw(question.material)) }
  },
  label: question.label,
  body: {
    draw(question.prompt)
    if question.options != () { enum(numbering: "A.", ..question.options.map(draw)) }
  },
))

#let score-table(columns) = for row in columns.chunks(calc.ceil(columns.len() / calc.ceil(columns.len() / 10))) {
  table(
    columns: (auto,) + (1fr,) * row.len(), align: center + horizon,
    ..range(3).map(at => (data.headings.at(at), ..row.map(column => sans(fill: if at == 2 { red } else { black }, column.at(at))))).flatten(),
  )
}

#let answered(question, answer) = {
  question.above
  block(above: 1.3em, grid(
    columns: (auto, 1fr, 17mm), column-gutter: 0.6em,
    question.label,
    {
      question.body
      if answer.text != "" { block(above: 0.9em, width: 100%, fill: luma(244), inset: 0.6em, sans(size: 10pt, answer.text)) }
      if answer.comment != "" { block(sans(size: 10pt, fill: red, answer.comment)) }
    },
    align(right, sans(fill: red, answer.score)),
  ))
}

// A scan is drawn a little smaller than the page, to leave room for the student's name above it.
#let scanned(scan) = page(width: scan.size.first() * 1mm, height: scan.size.last() * 1mm, margin: (top: 14mm, bottom: 0mm, x: 5mm), {
  let unit = (1 - 16 / scan.size.last()) * 1mm
  let (across, down) = scan.size.map(side => side * unit)
  if calc.odd(scan.turns) { (across, down) = (down, across) }
  place(rotate(scan.turns * 90deg, reflow: true, image(scan.picture, width: across, height: down, fit: "contain")))
  place(top + center, dy: -6mm, sans(fill: red, scan.caption))
  for ((x, y, width, height), score) in scan.scores {
    // Rows of bubbles stand too close for any but small figures. A box's score goes above its right corner.
    let (size, rise) = if height < 8 { (2.6mm, 1.7mm) } else { (3.8mm, 3.6mm) }
    place(dx: x * unit, dy: y * unit - rise, box(width: width * unit, align(right, sans(size: size, fill: red, score))))
  }
})

#for paper in data.papers {
  set page(paper: "a4", margin: (x: 18mm, top: 22mm, bottom: 18mm), header: sans(size: 9pt, fill: luma(90), {
    paper.student
    h(1fr)
    context counter(page).display()
  }))
  counter(page).update(1)
  heading(data.title)
  block(spacing: 1.2em, width: 100%, align(center, paper.facts.join(h(2em))))
  score-table(paper.score_table)
  for (question, answer) in questions.zip(paper.answers) { answered(question, answer) }
  for scan in paper.scans { scanned(scan) }
  pagebreak(weak: true)
}

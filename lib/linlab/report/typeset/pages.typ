// Fill pages with sections that are mostly figures. Floats would drift into later sections, and a
// fixed order would leave gaps; so whichever block of the current section fits is set next.

#import "blocks.typ": rendered
#import "style.typ": margin

#let ZOOMS = (1, 0.93, 0.86, 0.8)
#let SPACE = (heading: 17pt, text: 8.5pt, figure: 13pt, table: 13pt)
#let GAP = 0.2 // of a page: rather than leave this much empty, a table or paragraph may break
#let OPENING = 40pt // the least room in which a section starts, beyond its first paragraph

// The places in `queue` that may go next, best first. Figures keep their order, as do tables and
// paragraphs; nothing overtakes a heading or the paragraph after it, and text is kept for filling.
#let candidates(queue, before) = {
  if queue.first().kind == "heading" or before == "heading" { return (0,) }
  let section = queue.slice(0, queue.position(it => it.kind == "heading"))
  let first(kind) = section.position(it => it.kind == kind)
  ("figure", "table", "text").map(first).filter(it => it != none).sorted()
}

// The packing starts on a new page, so that it does not depend on the table of contents before it.
#let packed(blocks) = pagebreak(weak: true) + context {
  let (width, full) = (page.width - 2 * margin.x, page.height - margin.top - margin.bottom)
  let height(item, zoom) = measure(rendered(item, zoom: zoom), width: width).height
  let (queue, room, before) = (blocks, full - 2pt, none)
  while queue != () {
    let space(item) = if before == none { 0pt } else if before == "heading" {
      if item.kind == "heading" { 10pt } else { SPACE.text }
    } else { calc.max(SPACE.at(item.kind), SPACE.at(before)) }
    let fits((i, zoom)) = {
      let item = queue.at(i)
      // A heading stays with the paragraph that follows it.
      let needs = if item.kind == "heading" and before not in ("heading", none) {
        let next = queue.slice(i).find(it => it.kind != "heading")
        OPENING + if next != none and next.kind == "text" { height(next, 1) } else { 0pt }
      } else { 0pt }
      space(item) + height(item, zoom) + needs <= room
    }
    let places = candidates(queue, before)
    let pictures = places.filter(i => queue.at(i).kind == "figure")
    let tries = places.map(i => (i, 1)) + pictures.map(i => ZOOMS.map(z => (i, z))).sum(default: ())
    let choice = tries.find(fits)
    if choice == none and room > GAP * full {
      let breakable(item) = item.kind != "figure" and height(item, 1) > 1.8 * GAP * full
      let long = places.find(i => breakable(queue.at(i)))
      if long != none or before == none { choice = (if long == none { 0 } else { long }, 1) }
    }
    if choice == none {
      colbreak()
      (room, before) = (full - 2pt, none)
      continue
    }
    let (i, zoom) = choice
    let item = queue.remove(i)
    block(above: space(item), below: 0pt, width: 100%, rendered(item, zoom: zoom))
    room -= space(item) + height(item, zoom)
    while room < 0pt { room += full - 50pt } // a broken table repeats its header
    before = item.kind
  }
}

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  step: "M6 6v12l9-6zM16 6h2v12h-2z",
  stop: "M6 6h12v12H6z",
  download: "M10 4h4v6h4l-6 6-6-6h4zM5 18h14v2H5z",
  present: "M4 4h6v2H6v4H4zM14 4h6v6h-2V6h-4zM4 14h2v4h4v2H4zM18 14h2v6h-6v-2h4z",
}

function iconButton(icon, label, hint, onclick) {
  const innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`
  return h("button", {className: `icon ${icon}`, ariaLabel: label, title: hint, innerHTML, onclick})
}

function transportBar(link) {
  const command = (type) => () => link.send({type})
  const play = iconButton("play", "Run", "Run (space)", command("play"))
  const pause = iconButton("pause", "Pause", "Pause (space)", command("pause"))
  const step = iconButton("step", "Step", "Step (→, and ← goes back)", command("step"))
  const stop = iconButton("stop", "Stop", "Stop (S)", command("stop"))
  const scrubber = h("input", {type: "range", min: 0, max: 0, ariaLabel: "Snapshot"})
  scrubber.oninput = () => link.seek(Number(scrubber.value))
  const progress = h("progress", {max: 1, value: 0, ariaLabel: "Progress"})
  const words = h("span", {className: "state"})

  const update = ({state = "starting", position = 0, count = 0, progress: share = 0, reason = "", answers}) => {
    play.ariaPressed = state === "running"
    pause.ariaPressed = state === "paused"
    scrubber.max = Math.max(0, count - 1)
    if (!link.awaits("position")) scrubber.value = position
    progress.value = share
    const detail = {running: `${Math.floor(100 * share)}%`, paused: `${position + 1} of ${count}`}
    words.dataset.state = state
    words.textContent = state === "finished" ? reason || state : [answers && state, detail[state]].filter(Boolean).join(" · ")
  }
  const track = h("div", {className: "track"}, scrubber, progress)
  return {element: h("div", {className: "transport"}, play, pause, step, stop, track, words), update}
}

function downloadMenu(model, channel, link) {
  const items = h("div", {className: "menu", role: "menu", hidden: true})
  const show = (open) => {
    items.hidden = !open
    const next = open ? items.firstChild : button
    next.focus()
  }
  const button = iconButton("download", "Download", "Download", () => show(items.hidden))
  const element = h("div", {className: "downloads"}, button, items)
  element.addEventListener("focusout", (event) => (items.hidden ||= !element.contains(event.relatedTarget)))
  items.onkeydown = (event) => {
    const next = {ArrowDown: event.target.nextSibling, ArrowUp: event.target.previousSibling}[event.key]
    if (event.key === "Escape") show(false)
    next?.focus()
  }
  items.onmousedown = (event) => event.preventDefault() // Safari would take the focus away before the click
  follow(channel, "downloads", () => {
    const item = (label) => {
      const onclick = () => {
        show(false)
        const dark = document.documentElement.dataset.theme === "dark" || document.body.dataset.jpThemeLight === "false"
        link.send({type: "download", label, dark})
      }
      return h("button", {role: "menuitem", onclick}, label)
    }
    button.disabled = !channel.downloads.length
    items.replaceChildren(...channel.downloads.map(item))
  })
  channel.on("n_files", () => model.download.clicks++)
  return element
}

// On a served page the keys work anywhere; in a notebook, only while the app has the focus.
function bindKeys(target, frame, link, actions) {
  // A button that was clicked would keep the focus, and Space would press it again.
  frame.onclick = (event) => void (event.detail && frame.querySelector("button:focus:not([role=menuitem])") && frame.focus())
  target.addEventListener("keydown", (event) => {
    const focused = event.composedPath()[0]
    const isArrow = event.key.startsWith("Arrow")
    const usesKey = isArrow ? ", input[type=range], [role=img]" : event.key === " " ? ", button, summary, input[type=checkbox]" : ""
    const taken = focused.matches(`select, input[type=number]${usesKey}`)
    const action = {
      " ": () => link.send({type: link.status().state === "running" ? "pause" : "play"}),
      ArrowRight: () => link.send({type: "step"}),
      ArrowLeft: () => link.send({type: "back"}),
      s: () => link.send({type: "stop"}),
      ...actions,
    }[isArrow ? event.key : event.key.toLowerCase()]
    if (!action || taken || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    event.stopPropagation()
    action()
  })
}

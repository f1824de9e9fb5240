// The theme is the address's, or else the system's. One that was chosen goes along with every link.
const chosenTheme = () => new URL(location).searchParams.get("theme")

function showTheme() {
  const isDark = chosenTheme() ? chosenTheme() === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
  document.documentElement.dataset.theme = isDark ? "dark" : "light"
  if (chosenTheme()) for (const link of document.links) link.href = withTheme(link.href, chosenTheme())
}

function withTheme(href, theme) {
  const address = new URL(href)
  address.searchParams.set("theme", theme)
  return address
}

function switchTheme() {
  const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark"
  history.replaceState(null, "", withTheme(location, other))
  showTheme()
  for (const view of window.Bokeh?.index.all_views() ?? []) view.request_repaint?.()
}

showTheme()
addEventListener("DOMContentLoaded", showTheme)

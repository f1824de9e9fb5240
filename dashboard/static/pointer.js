// Only the browser knows what a figure shows, and how large. Each message holds its whole gesture.
const DRAG_MS = 60 // a mouse reports far more often than a page can repaint
const {event_name: kind, x, y, origin: {x_range, y_range, inner_width}} = cb_obj
const now = performance.now()

// A drag stops just short of the edge, so that what it moves stays in view.
const inside = (value, {start, end}, rim = 0.03 * (end - start)) => Math.min(Math.max(value, start + rim), end - rim)

if (kind === "tap" || kind === "panstart") mailbox.gesture = [now, [x, y]]
const isOnAxis = x < x_range.start || y < y_range.start || y > y_range.end
if (kind === "panstart" || (kind === "tap" && isOnAxis) || (kind === "pan" && now - mailbox.sent < DRAG_MS)) return
const reach = ((matchMedia("(pointer: coarse)").matches ? 14 : 9) * (x_range.end - x_range.start)) / inner_width
mailbox.tags = [...mailbox.gesture, reach, kind === "tap" ? [] : [inside(x, x_range), inside(y, y_range)]]
mailbox.sent = now

-- Drawing on buffers: agents' hunks, and the range that one has shown. Extmarks follow typing by themselves.
local api, fn = vim.api, vim.fn

local HUNKS, SHOWN = api.nvim_create_namespace('deskmate.hunks'), api.nvim_create_namespace('deskmate.shown')
local LINKS = {
  DeskmateHunk = 'DiffAdd',
  DeskmateRemoved = 'DeskmateRed',
  DeskmateAuthor = 'Comment',
  DeskmateSignAdded = 'Added',
  DeskmateSignChanged = 'Changed',
  DeskmateSignRemoved = 'Removed',
  DeskmateShown = 'Visual',
}
for group, target in pairs(LINKS) do
  api.nvim_set_hl(0, group, { link = target, default = true })
end

--- Colour schemes make DiffDelete for filler lines, and text in it is often unreadable.
local function choose_colours()
  local dark = { fg = '#e8c0c0', bg = '#4d1f24', ctermfg = 224, ctermbg = 52 }
  local light = { fg = '#6b1a1a', bg = '#f7cfcf', ctermfg = 52, ctermbg = 224 }
  api.nvim_set_hl(0, 'DeskmateRed', vim.o.background == 'dark' and dark or light)
end
choose_colours()
api.nvim_create_autocmd('ColorScheme', { group = 'deskmate', callback = choose_colours })
api.nvim_create_autocmd('OptionSet', { group = 'deskmate', pattern = 'background', callback = choose_colours })

local M = {}

local drawn = {} -- by buffer: the hunk of each labelled extmark
local showing_removed = false

local function label(hunk)
  local authors = table.concat(hunk.authors, ', ')
  if hunk.kind == 'moved' then
    return ('%s moved this file from %s'):format(authors, hunk.from)
  elseif hunk.kind ~= 'change' then
    return ('%s %s this file'):format(authors, hunk.kind)
  end
  return ('%s +%d -%d'):format(authors, hunk['end'] - hunk.start, hunk.removedCount)
end

local function removed_lines(hunk)
  local to_the_edge = (' '):rep(vim.o.columns)
  local lines = vim.tbl_map(function(line)
    return { { line .. to_the_edge, 'DeskmateRemoved' } }
  end, hunk.removed)
  if hunk.removedCount > #lines then
    table.insert(lines, { { ('(%d more lines)'):format(hunk.removedCount - #lines), 'DeskmateAuthor' } })
  end
  return lines
end

local function place_label(buf, row, hunk, id)
  return api.nvim_buf_set_extmark(buf, HUNKS, row, 0, {
    id = id,
    virt_text = { { ' ' .. label(hunk), 'DeskmateAuthor' } },
    hl_mode = 'combine',
    virt_lines = showing_removed and removed_lines(hunk) or nil,
    virt_lines_above = not hunk.at_end,
  })
end

local function place_sign(buf, row, hunk)
  local sign = { sign_text = '+', sign_hl_group = 'DeskmateSignAdded', priority = 9, strict = false }
  if hunk.kind == 'moved' then
    sign.sign_text, sign.sign_hl_group = '>', 'DeskmateSignChanged'
  elseif hunk.kind ~= 'created' and hunk.start == hunk['end'] then
    sign.sign_text, sign.sign_hl_group = '-', 'DeskmateSignRemoved'
  elseif hunk.kind == 'change' then
    sign.end_row, sign.end_col, sign.line_hl_group = hunk['end'] - 1, vim.v.maxcol - 1, 'DeskmateHunk'
    if hunk.removedCount > 0 then
      sign.sign_text, sign.sign_hl_group = '~', 'DeskmateSignChanged'
    end
  end
  api.nvim_buf_set_extmark(buf, HUNKS, row, 0, sign)
end

--- Replace the hunks that a buffer shows.
function M.draw(buf, hunks)
  api.nvim_buf_clear_namespace(buf, HUNKS, 0, -1)
  drawn[buf] = {}
  local last = api.nvim_buf_line_count(buf) - 1
  for _, hunk in ipairs(hunks) do
    hunk.at_end = hunk.start > last
    place_sign(buf, math.min(hunk.start, last), hunk)
    drawn[buf][place_label(buf, math.min(hunk.start, last), hunk)] = hunk
  end
end

function M.clear()
  for buf in pairs(drawn) do
    if api.nvim_buf_is_valid(buf) then
      api.nvim_buf_clear_namespace(buf, HUNKS, 0, -1)
    end
  end
  drawn = {}
end

function M.shows_removed()
  return showing_removed
end

--- Show or hide the text that each hunk has replaced.
function M.toggle_removed()
  showing_removed = not showing_removed
  for buf, hunks in pairs(drawn) do
    for id, hunk in pairs(api.nvim_buf_is_loaded(buf) and hunks or {}) do
      local row = api.nvim_buf_get_extmark_by_id(buf, HUNKS, id, {})[1]
      if row and row < api.nvim_buf_line_count(buf) then
        place_label(buf, row, hunk, id)
      end
    end
  end
  if showing_removed and fn.line('w0') == 1 then -- lines above the first are out of sight until it scrolls
    fn.winrestview({ topfill = api.nvim_win_text_height(0, { start_row = 0, end_row = 0 }).fill })
  end
end

--- Highlight a range until the cursor leaves its lines, or the user selects or types.
function M.highlight(buf, range)
  local from, to = range.start, range['end']
  local last = math.max(from.line, to.character == 0 and to.line - 1 or to.line)
  local within_line = from.line == to.line and from.character < to.character
  local group = api.nvim_create_augroup('deskmate_shown_' .. buf, {})
  api.nvim_buf_clear_namespace(buf, SHOWN, 0, -1)
  api.nvim_buf_set_extmark(buf, SHOWN, from.line, within_line and from.character or 0, {
    end_row = within_line and last or last + 1,
    end_col = within_line and to.character or 0,
    hl_group = 'DeskmateShown',
    hl_eol = true,
    strict = false,
  })
  api.nvim_create_autocmd({ 'CursorMoved', 'InsertEnter' }, {
    group = group,
    buffer = buf,
    callback = function(event)
      local row = fn.line('.') - 1
      if event.event == 'InsertEnter' or fn.mode() ~= 'n' or row < from.line or row > last then
        api.nvim_buf_clear_namespace(buf, SHOWN, 0, -1)
        api.nvim_del_augroup_by_id(group)
      end
    end,
  })
end

return M

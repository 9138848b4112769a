-- What waits for the user: for the status line, for autocommands, and as a passing message.
local api, fn = vim.api, vim.fn

local M = {}

local counts = { hunks = 0, files = 0, proposals = 0 }

--- One line that raises no prompt, and gives way to whatever the user is entering.
function M.say(text)
  if api.nvim_get_mode().mode:match('^[nt]') then
    local line = fn.strtrans('deskmate: ' .. text)
    vim.cmd.redraw()
    api.nvim_echo({ { fn.matchstr(line, ('^.*\\%%<%dv'):format(math.max(vim.v.echospace, 20))) } }, true, {})
  end
end

function M.complain(text)
  vim.notify('deskmate: ' .. text, vim.log.levels.WARN)
end

--- `news` has any of `hunks`, `files` and `proposals`.
function M.update(news)
  local before = counts
  counts = vim.tbl_extend('force', counts, news)
  if vim.deep_equal(before, counts) then
    return
  end
  vim.g.deskmate_review = counts
  vim.g.deskmate_status = counts.proposals > 0 and counts.proposals .. ' to approve'
    or counts.hunks > 0 and counts.hunks .. ' to review'
    or ''
  if counts.hunks > before.hunks then
    M.say(counts.hunks .. ' to review; see :Deskmate review')
  end
  api.nvim_exec_autocmds('User', { pattern = 'DeskmateReview', modeline = false, data = counts })
  vim.cmd('redrawstatus!')
end

return M

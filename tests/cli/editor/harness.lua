-- Runs the script at $SCRIPT, with these helpers, against Neovim's own LSP client.
-- Places are read and written as Neovim counts, in bytes, so it does all the UTF-16 arithmetic.

local DEADLINE = 25000
local root = vim.env.ROOT
local client, exit_code

messages, progress = {}, {}

function eq(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(('expected %s\nbut got %s'):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

function has(text, part)
  if not text:find(part, 1, true) then
    error(('expected %q in %q'):format(part, text), 2)
  end
end

function await(what, holds)
  assert(vim.wait(DEADLINE, holds, 20), 'never: ' .. what)
end

function await_indexing()
  await('the end of indexing', function() return progress[#progress] == 'end' end)
end

-- Takes the server's flags. `root` and `capabilities` change what the client says of itself.
function start(options)
  options = options or {}
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  local id = vim.lsp.start_client {
    cmd = { vim.env.SRCDEX, 'lsp', unpack(options) },
    root_dir = options.root ~= false and (options.root or root) or nil,
    capabilities = vim.tbl_deep_extend('force', capabilities, options.capabilities or {}),
    flags = options.flags,
    handlers = {
      ['window/showMessage'] = function(_, shown) table.insert(messages, shown.message) end,
      ['$/progress'] = function(_, report) table.insert(progress, report.value.kind) end,
    },
    on_init = function(started) client = started end,
    on_exit = function(code) exit_code = code end,
  }
  await('the server', function() return client and client.id == id end)
  return client
end

function stop()
  client.stop()
  await('the exit', function() return exit_code end)
  eq(exit_code, 0)
end

-- What the server has shown since this was last called.
function take_messages()
  local text = table.concat(messages, '\n')
  messages = {}
  return text
end

function open(path)
  local buffer = vim.fn.bufadd(path:sub(1, 1) == '/' and path or root .. '/' .. path)
  vim.api.nvim_set_current_buf(buffer)
  vim.lsp.buf_attach_client(buffer, client.id)
  return buffer
end

-- Puts the cursor on the first `text` of a line, and gives the parameters for that position.
function at(line, text)
  local column = assert(vim.fn.getline(line):find(text, 1, true), text .. ' is not on the line')
  vim.api.nvim_win_set_cursor(0, { line, column - 1 })
  return vim.lsp.util.make_position_params(0, 'utf-16')
end

local function reply(method, params)
  return assert(client.request_sync(method, params, DEADLINE, 0))
end

function ask(method, params)
  local response = reply(method, params)
  assert(not response.err, response.err and response.err.message)
  return response.result
end

function refusal(method, params)
  return assert(reply(method, params).err, 'the request succeeded').message
end

-- `path:line:text`, where the text is what the range covers.
function place(uri, range)
  local buffer = vim.uri_to_bufnr(uri)
  vim.fn.bufload(buffer)
  local line = vim.api.nvim_buf_get_lines(buffer, range.start.line, range.start.line + 1, true)[1]
  local from, to = vim.str_byteindex(line, range.start.character, true), vim.str_byteindex(line, range['end'].character, true)
  return ('%s:%d:%s'):format(vim.uri_to_fname(uri):sub(#root + 2), range.start.line + 1, line:sub(from + 1, to))
end

function places(method, params)
  local locations = ask('textDocument/' .. method, params) or {}
  return vim.tbl_map(function(location) return place(location.uri, location.range) end, locations)
end

function definition(line, text)
  return places('definition', at(line, text))
end

function references(line, text, with_declarations)
  local context = { includeDeclaration = with_declarations }
  return places('references', vim.tbl_extend('force', at(line, text), { context = context }))
end

function hover(line, text)
  return ask('textDocument/hover', at(line, text)).contents.value
end

function names(items)
  return vim.tbl_map(function(item) return item.name end, items)
end

function symbols(query)
  return names(ask('workspace/symbol', { query = query }))
end

function sorted(list)
  table.sort(list)
  return list
end

vim.o.hidden = true
local passed, failure = xpcall(function()
  dofile(vim.env.SCRIPT)
  stop()
end, debug.traceback)
io.stderr:write(passed and 'passed' or failure .. '\nshown: ' .. take_messages() .. '\n')
vim.cmd(passed and 'qall!' or 'cquit')

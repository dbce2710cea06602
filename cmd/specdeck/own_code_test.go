package main_test

import (
	"path/filepath"
	"testing"
)

func TestAWorktreesChecksRunItsOwnCodeWhereverTheEnvironmentLeads(t *testing.T) {
	t.Parallel()
	for variable, check := range map[string]string{"PATH": "selftest", "PYTHONPATH": `"${PYTHONPATH%%:*}/selftest"`} {
		t.Run(variable, func(t *testing.T) {
			p := newProject(t)
			p.script("tools/selftest", "true")
			p.write(projectSet, "checks: {test: '"+check+"'}\n")
			p.commit("Add a tool")
			p.extraEnv = []string{variable + "=" + p.dir + "/tools:" + p.path}
			p.when("apply", "honest; echo false >> tools/selftest")
			out := p.expect(1, "run", "greet", "--land", "--pause", "never")
			contains(t, out, "gave up after verify")
			lacks(t, out, "your checkout's code")
		})
	}
}

func TestAWorktreesSetupAndHooksAreLedThereToo(t *testing.T) {
	p := newProject(t)
	p.write("src/shop.py", "")
	p.write(projectSet, `setup: 'echo "$UV_PROJECT_ENVIRONMENT" > "$CTL/installs"'`+"\n")
	p.commit("Add code")
	p.preCommit(`echo "$PYTHONPATH" > "$CTL/imports"`)
	p.extraEnv = []string{"UV_PROJECT_ENVIRONMENT=" + p.dir + "/.venv", "PYTHONPATH=" + p.dir + "/src"}
	p.finish("greet")
	equal(t, "where the setup installs", readFile(t, p.ctl+"/installs"), p.tree("greet").dir+"/.venv\n")
	equal(t, "where a hook imports", readFile(t, p.ctl+"/imports"), p.tree("greet").dir+"/src\n")
}

func TestAnEnvironmentThatStillLeadsToTheCheckoutIsNamed(t *testing.T) {
	t.Parallel()
	t.Run("by its PATH", func(t *testing.T) {
		p := newProject(t)
		p.allow("mkdir")
		p.script("node_modules/.bin/selftest", "true")
		p.write(".gitignore", "node_modules\n")
		p.commit("Ignore what is installed")
		p.extraEnv = []string{"PATH=" + p.dir + "/node_modules/.bin:" + p.path}
		contains(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "node_modules/.bin, which the worktree lacks", "your checkout's code")
		p.write(projectSet, "setup: 'true'\n")
		contains(t, p.expect(0, "run", "greet", "--worktree", "--stage", "review"), "your checkout's code")
		p.write(projectSet, "setup: mkdir -p node_modules/.bin\n")
		lacks(t, p.finish("greet"), "your checkout's code")
	})
	t.Run("by an editable install", func(t *testing.T) {
		p := newProject(t)
		pointer := filepath.Join(p.home, "env/lib/python3.13/site-packages/__editable___shop_finder.py")
		p.extraEnv = []string{"VIRTUAL_ENV=" + filepath.Join(p.home, "env")}
		writeFile(t, pointer, "MAPPING = {'shop': '"+p.dir+" next door/shop'}\n")
		lacks(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "Python")
		writeFile(t, pointer, "MAPPING = {'shop': '"+p.dir+"/shop'}\n")
		contains(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "has this project installed from your checkout")
		writeFile(t, pointer, "")
		writeFile(t, filepath.Join(filepath.Dir(pointer), "shop.pth"), p.dir+"/build/links\n")
		contains(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "has this project installed from your checkout")
		p.write(projectSet, "setup: pip install -e .\n")
		contains(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "may install the worktree over your checkout")
	})
	t.Run("by a folder above", func(t *testing.T) {
		p := newProject(t)
		p.write("go.mod", "module shop\n")
		p.write(".gitignore", "node_modules\ntrees\n")
		p.commit("Begin")
		p.write("../go.work", "use ./shop\n")
		contains(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "go.work, so its checks may run")
		p.write("node_modules/lib/index.js", "")
		p.expect(0, "worktree", "add", "greet", "--path", p.dir+"/trees/greet")
		contains(t, p.finish("greet"), "below your checkout's node_modules")
	})
}

func TestAWorktreeSharesNoPythonEnvironmentAndNoCargoBuild(t *testing.T) {
	p := newProject(t)
	python := filepath.Join(p.home, "env")
	writeFile(t, python+"/lib/python3.13/site-packages/shop.pth", "import site\r\n"+p.dir+"\r\n")
	writeFile(t, p.home+"/.cargo/config.toml", "\ufeff[build]\r\ntarget-dir = 'builds'\r\n")
	p.extraEnv = []string{"VIRTUAL_ENV=" + python}
	p.write(projectSet, `setup: 'echo "${VIRTUAL_ENV-none} ${PATH%%:*} $PYTHONPATH $CARGO_TARGET_DIR" > "$CTL/seen"'`+"\n")
	p.expect(0, "worktree", "add", "greet")
	tree := p.tree("greet").dir
	equal(t, "what the setup saw", readFile(t, p.ctl+"/seen"), "none "+tree+"/.venv/bin "+tree+" "+p.dir+"/.git/worktrees/greet/specdeck-cargo\n")
}

func TestASharedPythonThatImportsFromAnotherWorktreeChecksNoneOfItsCode(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.script("src/selftest", "true")
	p.write(projectSet, `checks: {test: '"${PYTHONPATH:-$(cat "$POINTER")}/selftest"'}`+"\n")
	p.commit("Add code")
	python := filepath.Join(p.home, "env")
	pointer := python + "/lib/python3.13/site-packages/shop.pth"
	p.expect(0, "worktree", "add", "wave")
	writeFile(t, pointer, p.tree("wave").dir+"/src\n")
	p.extraEnv = []string{"CONDA_PREFIX=" + python, "POINTER=" + pointer}
	p.when("apply", "honest; echo false >> src/selftest")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "gave up after verify", "installed from the worktree wave")

	writeFile(t, pointer, "")
	writeFile(t, filepath.Dir(pointer)+"/__editable___shop_finder.py", "MAPPING = {'shop': '"+p.tree("wave").dir+"/src'}\n")
	contains(t, p.expect(0, "run", "greet", "--stage", "review"), "may run another change's code", "installed from the worktree wave")
	p.addChange("nod", "")
	contains(t, p.expect(0, "run", "nod", "--dry-run"), "installed from the worktree wave")
}

func TestAWorktreeKeepsAPythonOfItsOwn(t *testing.T) {
	p := newProject(t)
	p.write(".gitignore", "venv\n")
	p.commit("Ignore")
	p.expect(0, "worktree", "add", "greet")
	tree := p.tree("greet")
	tree.write("venv/lib/python3.13/site-packages/__editable___shop_finder.py", "MAPPING = {'shop': '"+tree.dir+"/src'}\n")
	p.extraEnv = []string{"VIRTUAL_ENV=" + tree.dir + "/venv"}
	p.when("apply", `honest; echo "$VIRTUAL_ENV" > "$CTL/seen"`)
	lacks(t, p.finish("greet"), "the Python in", "installed from")
	equal(t, "the agent's Python", readFile(t, p.ctl+"/seen"), tree.dir+"/venv\n")
}

func TestAVirtualenvIsNotCopiedIntoAWorktree(t *testing.T) {
	p := newProject(t)
	p.write(".venv/pyvenv.cfg", "")
	p.write(".gitignore", ".venv\n")
	p.write(".venv/bin/pytest", "")
	p.write(".worktreeinclude", "*.cfg\n")
	p.expect(0, "run", "greet", "--worktree", "--dry-run")
	p.write(".worktreeinclude", ".venv\n")
	contains(t, p.expect(2, "run", "greet", "--worktree", "--dry-run"), "names the virtualenv .venv")
}

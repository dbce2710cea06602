package agent

// Flag returns name before each value that is set.
func Flag(name string, values ...string) []string {
	var args []string
	for _, value := range values {
		if value != "" {
			args = append(args, name, value)
		}
	}
	return args
}

// LocatePackage is Locate for a program that npm installs.
func LocatePackage(id, program, npmPackage string) (string, error) {
	return Locate(id, program, "install it with `npm install -g "+npmPackage+"`, or choose another agent")
}

// Prints the declarations of the Go files that are named, as rows of `Declaration`, in JSON.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
)

// Methods that satisfy interfaces of the standard library.
var foreign = strings.Fields(`As Close Error Format GoString Is Len Less MarshalJSON MarshalText Read String Swap
	UnmarshalJSON UnmarshalText Unwrap Write WriteString`)

func main() {
	files := token.NewFileSet()
	rows := [][]any{}
	add := func(kind string, name *ast.Ident, outer ...string) {
		if at := files.Position(name.Pos()); name.Name != "_" && name.Name != "init" && name.Name != "main" {
			dictated := kind == "method" && slices.Contains(foreign, name.Name)
			rows = append(rows, []any{kind, at.Filename, at.Line, at.Column, append(outer, name.Name), dictated})
		}
	}
	fields := func(kind string, list *ast.FieldList, outer ...string) {
		for _, field := range list.List {
			for _, name := range field.Names {
				add(kind, name, outer...)
			}
		}
	}
	for _, path := range os.Args[2:] { // after the "--" that `go run` needs
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			panic(err)
		}
		for _, top := range file.Decls {
			var outer []string
			ast.Inspect(top, func(node ast.Node) bool {
				switch node := node.(type) {
				case *ast.FuncDecl:
					if node.Recv == nil {
						add("function", node.Name)
					} else {
						outer = []string{receiver(node.Recv.List[0].Type)}
						add("method", node.Name, outer...)
					}
					if last := len(rows) - 1; last >= 0 && rows[last][2] == files.Position(node.Name.Pos()).Line {
						rows[last] = append(rows[last], parameters(node))
					}
					outer = slices.Clip(append(outer, node.Name.Name))
					fields("parameter", node.Type.Params, outer...)
				case *ast.TypeSpec:
					add("class", node.Name, outer...)
					if members, ok := node.Type.(*ast.StructType); ok {
						fields("attribute", members.Fields, node.Name.Name)
					} else if members, ok := node.Type.(*ast.InterfaceType); ok {
						fields("method", members.Methods, node.Name.Name)
					}
				case *ast.ValueSpec:
					for _, name := range node.Names {
						if outer == nil {
							add("constant", name)
						} else {
							add("local", name, outer...)
						}
					}
				case *ast.AssignStmt:
					if name, ok := node.Lhs[0].(*ast.Ident); ok && node.Tok == token.DEFINE {
						add("local", name, outer...)
					}
				}
				return true
			})
		}
	}
	json.NewEncoder(os.Stdout).Encode(rows)
}

// Rows of `signatures.Item`.
func parameters(function *ast.FuncDecl) [][]any {
	mentions, items := map[string]int{}, [][]any{}
	ast.Inspect(function, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			mentions[name.Name]++
		}
		return true
	})
	for _, field := range function.Type.Params.List {
		form := "required"
		if _, ok := field.Type.(*ast.Ellipsis); ok {
			form = "fixed"
		}
		if field.Names == nil {
			return nil
		}
		for _, name := range field.Names {
			items = append(items, []any{name.Name + " " + types.ExprString(field.Type), form, mentions[name.Name] > 1})
		}
	}
	return items
}

func receiver(written ast.Expr) (name string) {
	ast.Inspect(written, func(node ast.Node) bool {
		if found, ok := node.(*ast.Ident); ok && name == "" {
			name = found.Name
		}
		return true
	})
	return name
}
